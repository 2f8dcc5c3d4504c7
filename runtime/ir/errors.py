"""The error that users can mend."""


class GramletError(Exception):
    """Bad input. The message names the file and line, the cause, and the way out."""

    def report(self) -> str:
        """What the command line prints in place of a traceback."""
        return f"error: {self}"
