"""The command line. Each command is the function `command` of the module of its name."""

import sys
from collections.abc import Sequence

from cyclopts import App

from gramlet import __version__
from gramlet.runtime.tables.errors import GramletError

COMMANDS = {
    "run": "Learn from a corpus with a grammar.",
    "resume": "Continue an interrupted run, or extend a finished one.",
    "segment": "Segment new text with a model.",
    "parse": "Show the trees of a string under a grammar or a model.",
    "generate": "Print random strings, or the forms of a meaning.",
    "eval": "Score a segmentation or a lexicon against gold.",
    "report": "Write an HTML page about a run or an experiment.",
    "experiment": "Run a grid of settings and tabulate the scores.",
    "data": "List, download, describe and convert corpora.",
    "check": "Report a grammar's errors and warnings.",
    "compile": "Compile a grammar to tables, or show its rules.",
    "test": "Run a grammar's examples and property checks.",
    "fmt": "Format grammar files.",
    "lsp": "Serve diagnostics and navigation to an editor.",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    app = App(name="gramlet", help="Adaptor grammars and CCG word grammars.", version=__version__)
    for order, (name, summary) in enumerate(COMMANDS.items()):
        app.command(f"gramlet.cli.{name}:command", name=name, help=summary, sort_key=order)
    try:
        return app(arguments, result_action="return_int_as_exit_code_else_zero")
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
    except KeyboardInterrupt:
        return 130
