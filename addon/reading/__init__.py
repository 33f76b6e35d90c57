"""Blender's scenes, and the files that belong with them, as the core's plain data."""
