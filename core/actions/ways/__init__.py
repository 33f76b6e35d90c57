"""From one pose to the next on the spot. A way is shaped, bent round obstacles and checked once, for the plan."""
