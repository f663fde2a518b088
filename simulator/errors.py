"""The error that users see."""


class InputError(ValueError):
    """Something given cannot be used. The message names the cause and, where there is one, the mend."""
