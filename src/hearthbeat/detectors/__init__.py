"""A day in; evidence of how it differs from this person's others out. Nothing here decides."""
