"""Judging a motion against what was asked of it, frame by frame, and mending a near miss."""
