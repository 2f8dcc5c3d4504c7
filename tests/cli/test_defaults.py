import pytest

import gramlet
from gramlet.cli import main
from gramlet.runtime.learners.adaptor.learner import default_sweeps


@pytest.mark.parametrize(
    ("units", "sweeps"), [(1, 1000), (100_000, 1000), (250_000, 400), (10_000_000, 200)]
)
def test_large_corpora_get_fewer_sweeps(units, sweeps):
    assert default_sweeps(units) == sweeps


@pytest.mark.parametrize(("options", "sweeps"), [({}, 500), ({"burn_in": 600}, 1000)])
def test_a_given_burn_in_keeps_the_full_length(options, sweeps):
    def stop(_):
        raise StopIteration

    model = gramlet.fit("unigram", ["abcde"] * 40_000, chains=1, callback=stop, **options)
    assert model.settings.sweeps == sweeps


def test_a_grammar_in_another_encoding_compiles_with_the_option(tmp_path, capsys):
    source, tables = tmp_path / "old.ag", tmp_path / "old.npz"
    source.write_bytes('S -> "café"\n'.encode("cp1252"))
    assert main(["compile", str(source), "-o", str(tables)]) == 1
    assert "--encoding" in capsys.readouterr().err
    assert main(["compile", str(source), "-o", str(tables), "--encoding", "cp1252"]) == 0
    assert gramlet.compile(tables).rules == gramlet.compile('S -> "café"').rules
