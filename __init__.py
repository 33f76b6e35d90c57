"""Smart Sockets."""
