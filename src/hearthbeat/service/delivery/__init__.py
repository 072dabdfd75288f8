"""Who is told what, and getting it to them."""
