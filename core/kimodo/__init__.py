"""Kimodo's two input files, running the user's Kimodo on them, and knowing which of its motions are stale."""
