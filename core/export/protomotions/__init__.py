"""A clip's body, scene and task for ProtoMotions."""
