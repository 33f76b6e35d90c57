"""The one solver: a problem, the search, the refiner, the checks and their reasons."""
