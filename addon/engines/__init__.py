"""Sockets out to game engines, and our helpers out of the artist's own exports."""
