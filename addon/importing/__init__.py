"""Layouts and Kimodo folders as new Blender objects."""
