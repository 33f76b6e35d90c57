"""A clip's scene and task for ProtoMotions' stock humanoids."""
