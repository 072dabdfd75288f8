"""The errors that a user can mend."""


class InputError(ValueError):
    """Something the user gave cannot be used. The message is one sentence that says why."""


class TimezoneNeededError(InputError):
    """The stamps are absolute, and nothing says what the home's clock showed."""


class DateOrderNeededError(InputError):
    """Nothing shows whether 01/02 is in January or February."""


class NothingToReadError(InputError):
    """A file that is passed over in a folder or zip, as one in no known layout is."""


class NoEventsError(NothingToReadError):
    """A file that is empty, or laid out for events but has none, as a silent home's may be."""


class TooMuchError(InputError):
    """The files that were given are past a limit together, so no one of them is to blame."""


class NotFoundError(InputError):
    """No such home, alert or the like, or none that the asker may see."""


class StoreError(Exception):
    """The service's database cannot be reached or written to. The message says why."""
