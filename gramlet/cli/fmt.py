"""gramlet fmt"""

import shutil
import sys
from difflib import unified_diff
from pathlib import Path
from typing import Annotated

from gramlet.cli.options import DASH, FLAG
from gramlet.dsl.diagnostics import Source
from gramlet.dsl.syntax.formatter import format_source
from gramlet.runtime.files.atomic import replacing
from gramlet.runtime.files.text import read_lines
from gramlet.runtime.ir.errors import GramletError

_MOST_COMPARED = 2_000  # lines; the time to find differences grows with their square


def command(*files: Annotated[str, DASH], check: Annotated[bool, FLAG] = False) -> int:
    """Format grammar files in place. Comments stay, and so does the meaning.

    Parameters
    ----------
    files
        .ag files, folders of them, or - for standard input. Default: this folder's.
    check
        Change nothing: show what would change, and exit with 1 if anything would.
    """
    status = 0
    for name in files or ["."]:
        for path in sorted(Path(name).glob("*.ag")) if Path(name).is_dir() else [Path(name)]:
            try:
                status |= _format(path, check)
            except GramletError as error:
                print(error.report(), file=sys.stderr)
                status = 1
    return status


def _format(path: Path, check: bool) -> bool:
    """Whether the check fails."""
    if path.suffix.lower() in (".lt", ".npz"):
        raise GramletError(f"{path} is no .ag file; `gramlet compile --emit ag` converts a .lt")
    piped = str(path) == "-"
    if piped:
        source = Source("standard input", "".join(f"{line}\n" for line in read_lines("-")))
    else:
        source = Source.read(path)
    text = format_source(source)
    if check:
        versions = (source.text.splitlines(), text.splitlines())
        if len(versions[0]) <= _MOST_COMPARED:
            for line in unified_diff(*versions, source.name, "formatted", lineterm=""):
                print(line)
        if text != source.text:
            print(f"would format {source.name}", file=sys.stderr)
        return text != source.text
    if piped:
        sys.stdout.write(text)
    elif text != source.text:
        with replacing(path) as stream:
            stream.write(text)
            shutil.copymode(path, stream.name)
        print(f"formatted {path}", file=sys.stderr)
    return False
