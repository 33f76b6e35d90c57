"""MuJoCo models of the scene and the posed humanoid."""
