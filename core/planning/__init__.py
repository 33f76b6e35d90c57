"""From a scene to plans: one slot, a chain of them, and a whole scene."""
