"""Kimodo's two input files: writing a clip's, and reading and editing anyone's."""
