"""One editing session, by a real client talking to `gramlet lsp` over standard streams."""

import asyncio
import json
import subprocess
import sys

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.client import LanguageClient

MAIN = """import "parts.ag"
param top = 2
Sentence -> Level2+ "😀" Word  # Word
for n in 1..top { @Level<n> -> Level<n-1>+ }
Level0 -> Word Word?
"""
PARTS = 'import "unigram.ag"\nBit -> "a"\n'


class Editor:
    def __init__(self, folder):
        self.folder = folder
        self.client = LanguageClient("test", "1")
        self.notices = asyncio.Queue()
        self.texts = {}
        self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
            lambda notice: self.notices.put_nowait(notice)
        )

    def document(self, name):
        return types.TextDocumentIdentifier((self.folder / name).as_uri())

    async def write(self, name, text):
        """Opens or changes a file without saving it, and returns all files' diagnostics."""
        uri = self.document(name).uri
        if name in self.texts:
            change = types.TextDocumentContentChangeWholeDocument(text)
            version = types.VersionedTextDocumentIdentifier(version=2, uri=uri)
            self.client.text_document_did_change(
                types.DidChangeTextDocumentParams(version, [change])
            )
        else:
            item = types.TextDocumentItem(uri, "gramlet", 1, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.texts[name] = text
        notices = [await self.notices.get() for _ in self.texts]
        return {notice.uri.rpartition("/")[2]: list(notice.diagnostics) for notice in notices}

    async def ask(self, request, kind, line, character, **more):
        position = types.Position(line, character)
        params = kind(text_document=self.document("main.ag"), position=position, **more)
        return await getattr(self.client, f"text_document_{request}_async")(params)

    async def renamed(self, line, character, name):
        edit = await self.ask("rename", types.RenameParams, line, character, new_name=name)
        return {uri.rpartition("/")[2]: places(edits) for uri, edits in edit.changes.items()}


def places(found):
    return [(at.range.start.line, at.range.start.character, at.range.end.character) for at in found]


async def session(folder):
    editor = Editor(folder)
    client = editor.client
    await client.start_io(sys.executable, "-m", "gramlet", "lsp", "--stdio")
    try:
        await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
        client.initialized(types.InitializedParams())
        for step in (diagnostics, navigation, renaming, completion, formatting):
            await asyncio.wait_for(step(editor), 60)
    finally:
        await client.shutdown_async(None)
        client.exit(None)
        await client.stop()


async def diagnostics(editor):
    (found,) = (await editor.write("main.ag", MAIN.replace('" Word', '" Wrod')))["main.ag"]
    assert found.message == "undefined symbol `Wrod`\nhelp: did you mean `Word`?"
    assert places([found]) == [(2, 25, 29)]  # in UTF-16, where the emoji counts as two
    assert await editor.write("main.ag", MAIN) == {"main.ag": []}
    (imported,) = (await editor.write("parts.ag", f"{PARTS}Word -> -\n"))["main.ag"]
    assert imported.message.startswith("parts.ag:3: unquoted") and places([imported]) == [
        (0, 0, 17)
    ]
    assert await editor.write("parts.ag", PARTS) == {"main.ag": [], "parts.ag": []}


async def navigation(editor):
    hover = await editor.ask("hover", types.HoverParams, 4, 2)
    assert hover.contents.value == "```ag\nLevel0 -> Word Word\nLevel0 -> Word\n```"
    hover = await editor.ask("hover", types.HoverParams, 2, 13)
    assert (
        "@Level2 -> Level1+\nLevel1+ -> Level1\nLevel1+ -> Level1 Level1+" in hover.contents.value
    )
    assert "top = 2" in (await editor.ask("hover", types.HoverParams, 3, 13)).contents.value
    assert await editor.ask("hover", types.HoverParams, 2, 35) is None
    assert await editor.ask("hover", types.HoverParams, 99, 99) is None
    assert places(await editor.ask("definition", types.DefinitionParams, 2, 13)) == [(3, 19, 27)]
    (word,) = await editor.ask("definition", types.DefinitionParams, 2, 26)
    (imported,) = await editor.ask("definition", types.DefinitionParams, 0, 10)
    assert word.uri.endswith("/unigram.ag") and imported.uri.endswith("/parts.ag")


async def renaming(editor):
    family = [(2, 12, 17), (3, 19, 24), (3, 31, 36), (4, 0, 5)]
    assert await editor.renamed(4, 1, "Tier") == {"main.ag": family}
    assert await editor.renamed(3, 4, "k") == {"main.ag": [(3, 4, 5), (3, 25, 26), (3, 37, 38)]}
    assert await editor.renamed(1, 7, "depth") == {"main.ag": [(1, 6, 9), (3, 12, 15)]}
    refusals = [(4, 11, "W", "library"), (1, 7, "Word", "in use"), (1, 7, "any", "not a name")]
    for line, character, name, reason in refusals:
        with pytest.raises(JsonRpcException, match=reason):
            await editor.renamed(line, character, name)
    await editor.write("main.ag", f"{MAIN}Level0 -> Bit\n")
    assert await editor.renamed(5, 11, "Piece") == {
        "main.ag": [(5, 10, 13)],
        "parts.ag": [(1, 0, 3)],
    }


async def completion(editor):
    await editor.write("main.ag", f"{MAIN}Level0 -> (Ph")
    labels = {item.label for item in await editor.ask("completion", types.CompletionParams, 5, 13)}
    assert {"Phoneme", "Level1", "top", "any", "segment"} <= labels
    labels = {item.label for item in await editor.ask("completion", types.CompletionParams, 0, 8)}
    assert {"parts.ag", "syllables.ag"} <= labels and "any" not in labels


async def formatting(editor):
    options = types.FormattingOptions(tab_size=4, insert_spaces=True)
    params = types.DocumentFormattingParams(editor.document("main.ag"), options)
    assert not await editor.client.text_document_formatting_async(params)  # it does not parse
    await editor.write("main.ag", 'S->"a"|"b"#c')
    (edit,) = await editor.client.text_document_formatting_async(params)
    assert edit.new_text == 'S -> "a" | "b"  #c\n' and places([edit]) == [(0, 0, 12)]


def test_a_session(tmp_path):
    (tmp_path / "parts.ag").write_text(PARTS)
    asyncio.run(session(tmp_path))


@pytest.mark.parametrize(("methods", "status"), [(["shutdown", "exit"], 0), (["exit"], 1)])
def test_the_exit_status_says_whether_shutdown_came_first(methods, status):
    messages = [{"id": 0, "method": "initialize", "params": {"capabilities": {}}}]
    messages += [{"method": name} | ({"id": 1} if name == "shutdown" else {}) for name in methods]
    bodies = [json.dumps({"jsonrpc": "2.0", **message}) for message in messages]
    stream = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)
    command = [sys.executable, "-m", "gramlet", "lsp"]
    done = subprocess.run(command, input=stream.encode(), capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (status, b"")
