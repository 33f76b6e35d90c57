"""Motion from the user's own clips: a library, motion matching, its learned form, and retrieved key poses."""
