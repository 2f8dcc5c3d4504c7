"""Finds and parses the files that a grammar imports."""

import os
from collections.abc import Callable
from pathlib import Path

from gramlet.dsl import library
from gramlet.dsl.diagnostics import Fault, Report, Source, Span
from gramlet.dsl.syntax import nodes
from gramlet.dsl.syntax.mistakes import DEEPEST
from gramlet.dsl.syntax.parser import parse
from gramlet.runtime.ir.errors import GramletError

Reader = Callable[[Path], Source]


class Files:
    """Each file's statements. A file comes once, after all that it imports."""

    def __init__(self, main: Source, report: Report, read: Reader = Source.read) -> None:
        self.main = main
        self.statements: dict[Source, tuple[nodes.Statement, ...]] = {}
        self.links: dict[Span, Source] = {}  # from the name in each import
        self.complete = True  # else any symbol may be in what is missing
        self._known: dict[str, Source] = {}  # by real path
        self._report = report
        self._read = read
        self._load([main])

    def _load(self, chain: list[Source]) -> None:
        source = chain[-1]
        if source.path:
            self._known[os.path.realpath(source.path)] = source
        statements = parse(source, self._report)
        for statement in statements:
            if isinstance(statement, nodes.Import):
                with self._report:
                    self._follow(statement.file, chain)
            elif isinstance(statement, nodes.Broken) and "import" in statement.names:
                self.complete = False
        self.statements[source] = statements

    def _follow(self, file: nodes.String, chain: list[Source]) -> None:
        complete, self.complete = self.complete, False
        path = locate(file, self._report)
        known = self._known.get(os.path.realpath(path))
        if known in chain:
            cycle = " -> ".join(
                Path(link.name).name for link in [*chain[chain.index(known) :], known]
            )
            help = "move what the files share into a third file"
            raise Fault(file.span, f"import cycle: {cycle}", help)
        if len(chain) > DEEPEST:
            raise Fault(file.span, f"imports nest more than {DEEPEST} deep", "merge some files")
        try:
            source = known or self._read(path)
        except (GramletError, OSError) as error:
            raise Fault(file.span, f"cannot import this: {error}", "mend that file") from None
        self.complete, self.links[file.span] = complete, source
        if not known:
            self._load([*chain, source])


def locate(file: nodes.String, report: Report) -> Path:
    """Beside the importer, else in the library. So `colloc.ag` can import the library's own."""
    importer = file.span.source.path
    folder = importer.parent if importer else Path()
    if file.text.endswith((".lt", ".npz")):
        help = f"convert it first: gramlet compile {file.text} --emit ag"
        raise Fault(file.span, "only .ag files can be imported", help)
    beside = [folder / file.text, folder / f"{file.text}.ag"]
    found = [path for path in [*beside, library.find(file.text)] if path and os.path.isfile(path)]
    if found:
        return min(found, key=lambda path: path == importer)
    known = [
        *sorted(path.name for path in folder.glob("*.ag")),
        *(f"{n}.ag" for n in library.names()),
    ]
    help = report.did_you_mean(file.text, known) or "imports lie beside this file or in the library"
    raise Fault(file.span, f"cannot find `{file.text}`", help)
