"""The interactions: their data, their finders, fitting them to furniture, and the ways into and out of them."""
