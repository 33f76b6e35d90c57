"""Playing, timing, generating and checking a motion."""
