"""What Blender calls to draw: the overlay, the gizmos and the lists."""
