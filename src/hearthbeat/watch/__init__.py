"""Events and the time in; the present state and alerts out. No alert looks past its own time."""
