"""The results for the open scene, which follow it as it changes."""
