"""What an interaction is, as plain data, and the catalogue of them. Nothing here loads NumPy."""
