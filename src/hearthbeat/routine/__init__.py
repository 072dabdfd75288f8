"""A day's minutes and episodes in; a row of markers and zone counts out."""
