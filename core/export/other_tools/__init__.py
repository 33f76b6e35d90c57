"""An exported clip as USD, and as a folder for ProtoMotions. Both are made from its compiled MJCF."""
