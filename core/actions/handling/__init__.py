"""Picking up, carrying and placing. All three are one whole-body reach for an object, wherever it is."""
