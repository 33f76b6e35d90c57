"""Opening and shutting doors and drawers: where to stand, the hand on the handle, and the swing."""
