"""One JSON file a skeleton."""
