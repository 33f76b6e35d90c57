"""A plan: phases on a timeline, and the tracks between them."""
