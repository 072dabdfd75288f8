"""Events in; a day's minutes out, with missing kept apart from zero."""
