import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from gramlet import GramletError
from gramlet.cli import main
from gramlet.data.generators import child_directed, english_words
from gramlet.runtime.data import catalogue

CONTENTS = b"walks\twalk @@s\n"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """Where a local server looks for czech-dev, whose hash is now that of CONTENTS."""
    entry = replace(catalogue.entry("czech-dev"), sha256=hashlib.sha256(CONTENTS).hexdigest())
    monkeypatch.setitem(catalogue.entries(), "czech-dev", entry)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("GRAMLET_MIRROR", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("GRAMLET_DATA", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    path = tmp_path / entry.origin / entry.file
    path.parent.mkdir(parents=True)
    yield path
    server.shutdown()
    server.server_close()


def test_a_corpus_is_downloaded_only_on_request_and_then_has_a_name(served, capsys):
    served.write_bytes(CONTENTS)
    assert main(["data", "stats", "czech-dev"]) == 1
    assert "gramlet data download czech-dev" in capsys.readouterr().err
    assert main(["data", "download", "czech-dev"]) == 0
    messages = capsys.readouterr().err
    assert "CC BY-SA 3.0" in messages and "Batsuren" in messages
    assert main(["data", "text", "czech-dev"]) == 0
    assert capsys.readouterr().out == "walk s\n"


@pytest.mark.parametrize(("contents", "message"), [(b"other", "SHA-256"), (None, "404")])
def test_a_failed_download_keeps_nothing(served, capsys, contents, message):
    if contents:
        served.write_bytes(contents)
    assert main(["data", "download", "czech-dev"]) == 1
    assert message in capsys.readouterr().err
    assert list(catalogue.download_folder().iterdir()) == []


def test_the_hashes_are_those_of_the_real_files(corpora):
    files = {path.name: path for path in corpora.rglob("*")}
    checked = [entry for entry in catalogue.entries().values() if entry.path.name in files]
    for entry in catalogue.group("childes"):  # kept under the language's name
        files[entry.path.name] = corpora / f"{entry.name.replace('-', '/')}.txt"
        checked.append(entry)
    assert len(checked) >= 19
    for entry in checked:
        assert hashlib.sha256(files[entry.path.name].read_bytes()).hexdigest() == entry.sha256


def test_the_list_shows_every_corpus(capsys):
    assert main(["data"]) == 0
    listed = capsys.readouterr().out
    assert all(name in listed for name in catalogue.entries())


def test_the_samples_are_what_their_scripts_write():
    assert catalogue.locate("child-directed").read_text() == child_directed.sample()
    assert catalogue.locate("english-words").read_text() == english_words.sample()


def test_a_mirror_with_an_unknown_protocol_is_not_a_wrong_hash(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAMLET_DATA", str(tmp_path))
    monkeypatch.setenv("GRAMLET_MIRROR", "nosuch://mirror.invalid")
    with pytest.raises(GramletError, match=r"protocol 'nosuch'.*GRAMLET_MIRROR"):
        catalogue.download(catalogue.entry("brent"))
