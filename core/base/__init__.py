"""Plumbing that knows nothing of people or furniture: errors, arrays, coordinates, files and devices."""
