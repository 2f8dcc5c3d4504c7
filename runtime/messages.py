"""Wording that the messages of several commands share."""

import re
import sys

from gramlet.runtime.ir.errors import GramletError

OUT_OF_MEMORY = "out of memory; try fewer --jobs, shorter lines or a smaller corpus"
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def say(message: str) -> None:
    """On standard error, in its place among the results."""
    sys.stdout.flush()
    print(message, file=sys.stderr)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def printable(text: str) -> str:
    """Users' text must not send commands to the terminal."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def missing_extra(need: str, extra: str) -> GramletError:
    return GramletError(f"{need}: in Gramlet's folder, pip install '.[{extra}]'")


def file_exists(path: object) -> GramletError:
    return GramletError(f"{path} exists; choose another name, or replace it with --force")
