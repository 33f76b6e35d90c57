"""The bodies that take poses in a Blender scene."""
