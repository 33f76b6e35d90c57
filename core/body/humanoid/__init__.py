"""A user's own MJCF humanoid, as the limits and body of one of our skeletons."""
