"""Any humanoid armature as a body: an artist's character, a capture's skeleton or a stranger's MJCF."""
