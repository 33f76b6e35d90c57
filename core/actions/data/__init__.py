"""One JSON file an interaction."""
