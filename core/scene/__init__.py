"""Meshes, distance queries, floors, walking routes and file readers."""
