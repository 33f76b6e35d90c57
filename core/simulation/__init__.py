"""Whether a pose holds under gravity: the moments to test, the engines, and the verdict."""
