"""What parrotlet raises and warns of. A message is one line that names the cause and, where there is one, the cure."""


class ParrotletError(Exception):
    """A failure that the user can mend. The command line prints it without a traceback."""


class InputError(ParrotletError, ValueError):
    """A text, value or file that cannot be used."""


class NothingToSayError(InputError):
    """The text holds no word."""


class OutputError(ParrotletError, OSError):
    """A file or sound device that cannot be written to."""


class ParrotletWarning(UserWarning):
    """The result is usable but lacks something that was asked for."""
