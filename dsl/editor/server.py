"""The language server: the protocol's requests, answered from the compiler and the index."""

import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

from lsprotocol import types
from pygls import uris
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from gramlet.dsl import library
from gramlet.dsl.compiler import compile_source
from gramlet.dsl.diagnostics import MOST_SHOWN, Diagnostic, GrammarError, Report, Source, Span
from gramlet.dsl.editor import renaming
from gramlet.dsl.editor.hover import describe
from gramlet.dsl.editor.index import Index, Kind, Mention
from gramlet.dsl.passes.imports import Files
from gramlet.dsl.passes.unrolling import unroll
from gramlet.dsl.syntax.formatter import format_source
from gramlet.dsl.syntax.tokens import RESERVED, STATEMENT_KEYWORDS
from gramlet.runtime.ir import named_classes
from gramlet.runtime.ir.errors import GramletError

_WORDS = [
    "accepts",
    "rejects",
    "characters",
    "tokens",
    "discount",
    "concentration",
    "beta",
    "gamma",
]
_ICONS: dict[Kind, types.CompletionItemKind] = {
    "symbol": types.CompletionItemKind.Class,
    "param": types.CompletionItemKind.Constant,
    "variable": types.CompletionItemKind.Variable,
    "atom": types.CompletionItemKind.TypeParameter,
    "type": types.CompletionItemKind.Interface,
}
Place = types.TextDocumentPositionParams


class Server(LanguageServer):
    def source(self, uri: str) -> Source:
        """A source is named by its URI."""
        path = uris.to_fs_path(uri)
        text = self.workspace.get_text_document(uri).source
        return Source(uri, text, Path(path) if path else None)

    def read(self, path: Path) -> Source:
        """An imported file, with its unsaved changes if it is open."""
        for document in self.workspace.text_documents.values():
            if os.path.realpath(document.path) == os.path.realpath(path):
                return self.source(document.uri)
        return Source(Path(os.path.abspath(path)).as_uri(), Source.read(path).text, path)

    def index(self, uri: str) -> Index:
        report = Report()
        return Index(unroll(Files(self.source(uri), report, self.read), {}, report))

    def offset(self, source: Source, position: types.Position) -> int:
        number = min(position.line, len(source.line_starts) - 1)
        line = source.line(number)
        codec = self.workspace.position_codec
        column = min(position.character, codec.client_num_units(line))
        found = codec.position_from_client_units([line], types.Position(0, column))
        return source.line_starts[number] + found.character

    def range(self, span: Span) -> types.Range:
        def position(offset: int) -> types.Position:
            line, column = span.source.position(offset)
            before = span.source.text[offset - column : offset]
            return types.Position(line, self.workspace.position_codec.client_num_units(before))

        return types.Range(position(span.start), position(span.end))

    def location(self, span: Span) -> types.Location:
        return types.Location(span.source.name, self.range(span))

    def mention(self, place: Place) -> tuple[Index, Mention | None]:
        index = self.index(place.text_document.uri)
        return index, index.at(self.offset(index.unrolled.source, place.position))

    def diagnostic(self, found: Diagnostic, source: Source) -> types.Diagnostic:
        """One from an imported file is shown on the first `import`, with a link."""
        span, message, related = found.span, found.message, None
        if span.source is not source:
            related = [types.DiagnosticRelatedInformation(self.location(span), message)]
            message = f"{span.source.name.rpartition('/')[2]}:{span.line}: {message}"
            first = re.search(r"^[ \t]*import\b.*", source.text, re.MULTILINE)
            span = Span(source, *(first.span() if first else (0, 0)))
        return types.Diagnostic(
            self.range(span),
            f"{message}\nhelp: {found.help}",
            types.DiagnosticSeverity[found.severity.title()],
            source="gramlet",
            related_information=related,
        )


def publish(server: Server, params: object) -> None:
    """For every open file, as a change to one can mend or break those that import it."""
    for document in server.workspace.text_documents.values():
        source = server.source(document.uri)
        try:
            found = compile_source(source, read=server.read).warnings
        except GrammarError as error:
            found = error.diagnostics
        shown = [server.diagnostic(diagnostic, source) for diagnostic in found[:MOST_SHOWN]]
        notice = types.PublishDiagnosticsParams(document.uri, shown, document.version)
        server.text_document_publish_diagnostics(notice)


def close(server: Server, params: types.DidCloseTextDocumentParams) -> None:
    cleared = types.PublishDiagnosticsParams(params.text_document.uri, [])
    server.text_document_publish_diagnostics(cleared)
    publish(server, params)


def hover(server: Server, place: Place) -> types.Hover | None:
    index, mention = server.mention(place)
    if not mention or not (text := describe(index, mention)):
        return None
    contents = types.MarkupContent(types.MarkupKind.Markdown, f"```ag\n{text}\n```")
    return types.Hover(contents, server.range(mention.span))


def definition(server: Server, place: Place) -> list[types.Location]:
    index, mention = server.mention(place)
    spans = index.definitions(mention) if mention else []
    offset = server.offset(index.unrolled.source, place.position)
    for span, target in index.unrolled.files.links.items():
        if span.source is index.unrolled.source and span.start <= offset <= span.end:
            spans = [Span(target, 0, 0)]
    return list(map(server.location, spans))


def references(server: Server, place: Place) -> list[types.Location]:
    index, mention = server.mention(place)
    return [server.location(other.span) for other in index.references(mention)] if mention else []


def prepare_rename(server: Server, place: Place) -> types.Range | None:
    index, mention = server.mention(place)
    try:
        return (
            server.range(renaming.renamed_parts(index, mention)[mention.span]) if mention else None
        )
    except GramletError as error:
        raise _refusal(error) from None


def rename(server: Server, params: types.RenameParams) -> types.WorkspaceEdit | None:
    index, mention = server.mention(Place(params.text_document, params.position))
    if not mention:
        return None
    try:
        spans, name = renaming.rename(index, mention, params.new_name)
    except GramletError as error:
        raise _refusal(error) from None
    changes: dict[str, list[types.TextEdit]] = {}
    for span in spans:
        changes.setdefault(span.source.name, []).append(types.TextEdit(server.range(span), name))
    return types.WorkspaceEdit(changes)


def _refusal(error: GramletError) -> JsonRpcException:
    return JsonRpcException(f"cannot rename: {error}", types.LSPErrorCodes.RequestFailed.value)


def complete(server: Server, place: Place) -> list[types.CompletionItem]:
    index = server.index(place.text_document.uri)
    source = index.unrolled.source
    offset = server.offset(source, place.position)
    before = source.text[offset - source.position(offset)[1] : offset]
    if re.fullmatch(r'\s*import\s+"[^"]*', before):
        beside = source.path.parent.glob("*.ag") if source.path else []
        files = {path.name for path in beside if path != source.path}
        files |= {f"{name}.ag" for name in library.names()}
        return [types.CompletionItem(f, kind=types.CompletionItemKind.File) for f in sorted(files)]
    keywords = [*sorted(STATEMENT_KEYWORDS | RESERVED), *_WORDS, *named_classes.NAMES]
    return [
        *(
            types.CompletionItem(n, kind=icon)
            for kind, icon in _ICONS.items()
            for n in index.defined(kind)
        ),
        *(types.CompletionItem(word, kind=types.CompletionItemKind.Keyword) for word in keywords),
    ]


def format_document(server: Server, params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    source = server.source(params.text_document.uri)
    try:
        text = format_source(source)
    except GrammarError:
        return []  # the diagnostics already say why
    whole = server.range(Span(source, 0, len(source.text)))
    return [] if text == source.text else [types.TextEdit(whole, text)]


def serve(version: str) -> int:
    """The exit status that the protocol asks for: 0 only if `shutdown` came first."""
    server = Server("gramlet", version, text_document_sync_kind=types.TextDocumentSyncKind.Full)
    handlers: dict[str, Callable[..., object]] = {
        types.TEXT_DOCUMENT_DID_OPEN: publish,
        types.TEXT_DOCUMENT_DID_CHANGE: publish,
        types.TEXT_DOCUMENT_DID_CLOSE: close,
        types.TEXT_DOCUMENT_HOVER: hover,
        types.TEXT_DOCUMENT_DEFINITION: definition,
        types.TEXT_DOCUMENT_REFERENCES: references,
        types.TEXT_DOCUMENT_PREPARE_RENAME: prepare_rename,
        types.TEXT_DOCUMENT_RENAME: rename,
        types.TEXT_DOCUMENT_COMPLETION: complete,
        types.TEXT_DOCUMENT_FORMATTING: format_document,
    }
    for method, handler in handlers.items():
        server.feature(method)(handler)
    shutdowns: list[object] = []
    server.feature(types.SHUTDOWN)(lambda params: shutdowns.append(params))
    with open(sys.stdout.fileno(), "wb", closefd=False) as replies:  # pygls closes its stream
        server.start_io(stdout=replies)
    return 0 if shutdowns else 1
