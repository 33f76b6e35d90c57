"""A stand-in for Kimodo's motion that needs no network and no data: footsteps, then blends into each key pose."""
