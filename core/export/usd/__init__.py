"""A clip's physics scene as USD."""
