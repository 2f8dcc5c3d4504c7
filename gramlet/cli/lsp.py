"""gramlet lsp"""

from importlib.util import find_spec
from typing import Annotated

from gramlet import __version__
from gramlet.cli.options import FLAG
from gramlet.runtime.tables.errors import GramletError


def command(*, stdio: Annotated[bool, FLAG] = True) -> None:
    """Serve diagnostics, hover, definitions, renaming, completion and formatting to an editor.

    Parameters
    ----------
    stdio
        Talk over standard input and output. That is the only way; some editors pass the flag.
    """
    if not find_spec("pygls"):
        raise GramletError("the language server needs pygls: pip install 'gramlet[lsp]'")
    from gramlet.dsl.editor.server import create_server

    create_server(__version__).start_io()
