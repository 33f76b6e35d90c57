"""Whether a pose holds under gravity: the scenarios to test, the engines, and the verdict."""
