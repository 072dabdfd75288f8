"""Files and tables in; each home's description and events out."""
