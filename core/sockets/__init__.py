"""Finding sockets on geometry, and reading them from files."""
