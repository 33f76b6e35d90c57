"""Editing slots, and the file that stores them."""
