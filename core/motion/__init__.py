"""A pose a frame: motion files, the preview, motion matching, and checking and repairing a motion."""
