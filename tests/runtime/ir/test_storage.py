import io
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gramlet
from gramlet.runtime.ir import storage
from gramlet.runtime.ir.binding import bind
from gramlet.runtime.ir.validation import ARRAYS
from gramlet.testing import grammars

SAMPLE = """S -> "^" A+ B "$" [2.5] | "^" "é*" "$"
@A(discount=0.5, concentration ~ gamma(2, 3)) -> any except B | "ab"
B -> "b" | any of "cd"
fixed B
marks "*"
edges "^" "$"
units characters
segment A, B
"""


def test_the_first_format_still_opens():
    assert gramlet.compile(Path(__file__).with_name("grammar-version-1.npz")) == gramlet.compile(
        SAMPLE
    )


@settings(max_examples=25)
@given(grammars())
def test_grammars_and_tables_come_back(grammar):
    assert storage.grammar_from_arrays(storage.grammar_to_arrays(grammar), "g") == grammar
    tables = bind(grammar, ["a", "b", "\0é"], "characters")
    loaded = storage.tables_from_arrays(storage.tables_to_arrays(tables), "t")
    assert (loaded.units, loaded.families) == (tables.units, tables.families)
    assert all(np.array_equal(getattr(loaded, name), getattr(tables, name)) for name in ARRAYS)


def test_an_inventory_comes_back(tmp_path):
    inventory = gramlet.compile("turkish-nouns")
    storage.save_grammar(inventory, tmp_path / "g.npz")
    assert gramlet.compile(tmp_path / "g.npz") == inventory


def with_header(arrays, **changes):
    header = json.loads(arrays["header"].tobytes()) | changes
    return arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda arrays: with_header(arrays, version=99), "upgrade Gramlet"),
        (lambda arrays: with_header(arrays, segments=["Z"]), "no such symbol"),
        (lambda arrays: with_header(arrays, classes=[1]), "damaged"),
        (lambda arrays: {"x": np.arange(3)}, "no header"),
        (lambda arrays: arrays | {"header": np.array([print], object)}, "damaged"),
        (
            lambda arrays: arrays | {"rule_children": arrays["rule_children"] * 0 + 1},
            "cycle|derives",
        ),
        (lambda arrays: arrays | {"rule_weight": arrays["rule_weight"] * np.inf}, "weight"),
    ],
)
def test_a_foreign_newer_or_wrong_file_is_refused(change, message, tmp_path):
    np.savez(tmp_path / "g.npz", **change(storage.grammar_to_arrays(gramlet.compile(SAMPLE))))
    with pytest.raises(gramlet.GramletError, match=message):
        gramlet.compile(tmp_path / "g.npz")


def test_a_damaged_file_is_refused_or_unharmed(tmp_path):
    grammar, stream, path = gramlet.compile(SAMPLE), io.BytesIO(), tmp_path / "g.npz"
    storage.save_grammar(grammar, stream)
    data = stream.getvalue()
    for place in range(0, len(data), 7):
        for damaged in (data[:place], data[:place] + bytes([data[place] ^ 65]) + data[place + 1 :]):
            path.write_bytes(damaged)
            try:
                assert storage.load_grammar(path) == grammar
            except gramlet.GramletError as error:
                assert "g.npz" in str(error)


@given(st.sampled_from([name for name, kind in ARRAYS.items() if kind != "bool"]), st.data())
def test_a_number_out_of_range_never_reaches_a_kernel(name, data):
    arrays = storage.tables_to_arrays(bind(gramlet.compile(SAMPLE), "abc", "characters"))
    wrong = [-2, np.nan] if name == "choice_weight" else [-2, 1000]
    arrays[name][data.draw(st.integers(0, len(arrays[name]) - 1))] = data.draw(
        st.sampled_from(wrong)
    )
    with pytest.raises(gramlet.GramletError, match="damaged"):
        storage.tables_from_arrays(arrays, "t")
