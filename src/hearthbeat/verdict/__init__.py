"""Evidence in; one status a day, with reasons, out."""
