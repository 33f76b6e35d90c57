"""A motion or a pose on another body. What it touches is kept, and its angles give way."""
