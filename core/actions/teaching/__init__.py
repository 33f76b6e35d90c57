"""Making an interaction from one pose at one object."""
