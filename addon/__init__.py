"""The Blender half: stored properties, reading the scene, the mannequin, gizmos and the overlay."""
