"""Fitting a reference pose to a place: what is there, the numbers to search, and the checks of its contacts."""
