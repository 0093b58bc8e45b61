"""Messages and errors for the course's users."""

import sys

from causal.language import translate


class CourseError(Exception):
    """Its argument is a t-string, which is translated when it is shown, since checks create these at import."""

    def __str__(self) -> str:
        return translate(self.args[0])


class CommandError(CourseError):
    """A command cannot continue."""


def print_message(text: str) -> None:
    """Print `text`, replacing any character that the console's encoding lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding))
