"""A stand-in for Kimodo's motion that needs no network and no data: the plan's tracks, and walks between them."""
