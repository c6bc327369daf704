class SetupError(Exception):
    """A fault in the machine or the settings. Commands print its message, without a traceback."""
