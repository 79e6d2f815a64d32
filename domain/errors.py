class WinnowError(Exception):
    """A fault that the operator can fix. The message names the cause and is shown as it is."""
