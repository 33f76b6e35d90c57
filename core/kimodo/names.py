"""The files in a clip's folder. A batch needs these names, and none of the libraries that read them."""

CONSTRAINTS_FILE = "constraints.json"
META_FILE = "meta.json"
PRIMITIVE_FILE = "primitive_constraints.json"
MOTION_STEM = "motion"
"""Kimodo's `--output`. It writes one sample under this name, and several in a folder of it."""
REPAIRED = "_repaired"
"""After the stem of a motion, for its mended copy."""
