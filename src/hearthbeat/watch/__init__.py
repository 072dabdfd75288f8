"""Events in; alerts out. Nothing here looks past the time of the alert."""
