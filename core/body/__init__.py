"""Skeletons, forward and inverse kinematics, and collision shapes."""
