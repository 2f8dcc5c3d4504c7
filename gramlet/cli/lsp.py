"""gramlet lsp"""

from importlib.util import find_spec
from typing import Annotated

from gramlet import __version__
from gramlet.cli.options import FLAG
from gramlet.runtime.messages import missing_extra


def command(*, stdio: Annotated[bool, FLAG] = True) -> int:
    """Serve diagnostics, hover, definitions, renaming, completion and formatting to an editor.

    Parameters
    ----------
    stdio
        Talk over standard input and output. That is the only way; some editors pass the flag.
    """
    if not find_spec("pygls"):
        raise missing_extra("the language server needs pygls", "lsp")
    from gramlet.dsl.editor.server import serve

    return serve(__version__)
