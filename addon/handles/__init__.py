"""What the mouse can click and drag, in the world's metres. Nothing here needs Blender."""
