"""The frames a second of every clip and shot. Panels show it, so it stands apart from all that is slow to load."""

FPS = 30
