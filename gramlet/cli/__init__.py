"""The command line. Each command is the function `command` of the module of its name."""

import gc
import io
import sys
import warnings
from collections.abc import Sequence

from cyclopts import App

from gramlet import __version__
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.messages import OUT_OF_MEMORY

COMMANDS = {
    "run": "Learn from a corpus with a grammar.",
    "resume": "Continue an interrupted run, or extend a finished one.",
    "doubts": "List the lines most worth checking, to be corrected.",
    "segment": "Segment new text with a model.",
    "gloss": "Gloss interlinear or plain text with a model.",
    "parse": "Show the trees of a string under a grammar or a model.",
    "generate": "Print random strings, or the forms of a meaning.",
    "eval": "Score a segmentation, glosses or a lexicon against gold.",
    "report": "Write an HTML page about a run or an experiment.",
    "experiment": "Run a grid of settings and tabulate the scores.",
    "compare": "Compare the CCG learners on one table, as the paper does.",
    "data": "List, download, describe and convert corpora.",
    "check": "Report a grammar's errors and warnings.",
    "compile": "Compile a grammar to tables, or show its rules.",
    "test": "Run a grammar's examples and property checks.",
    "fmt": "Format grammar files.",
    "lsp": "Serve diagnostics and navigation to an editor.",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    gc.set_threshold(100_000)  # looking for cycles among modules and signs took a third of the time
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # results are UTF-8, whatever the locale
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    app = App(name="gramlet", help="Adaptor grammars and CCG word grammars.", version=__version__)
    for order, (name, summary) in enumerate(COMMANDS.items()):
        app.command(f"gramlet.cli.{name}:command", name=name, help=summary, sort_key=order)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            status = app(arguments, result_action="return_int_as_exit_code_else_zero")
        sys.stdout.flush()  # so that a full disk is reported here
        return status
    except GramletError as error:
        print(error.report(), file=sys.stderr)
        return 1
    except BrokenPipeError:
        sys.stdout = sys.stderr  # the reader has left, so the last flush must not go to it
        return 141
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"error: {place}{error.strerror or error}", file=sys.stderr)
        return 1
    except MemoryError:
        print(f"error: {OUT_OF_MEMORY}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    text = str(message)  # a grammar's diagnostics start on a new line, with their own heading
    print(text[1:] if text.startswith("\n") else f"warning: {text}", file=sys.stderr)
