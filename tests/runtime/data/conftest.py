import pytest

from gramlet.runtime.data.reader import read_corpus
from gramlet.runtime.data.reading import Reading


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Saves a file and reads it as a corpus."""
    folder = tmp_path_factory.mktemp("corpora")

    def read(contents, name="corpus.txt", grammar=None, gold=None, **options):
        (folder / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return read_corpus(folder / name, grammar, Reading(**options), gold)

    return read
