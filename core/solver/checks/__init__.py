"""One check a file. Each measures a whole batch of poses."""
