"""Everything that needs no Blender."""
