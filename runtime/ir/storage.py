"""Grammars and tables as named arrays, and compiled grammars as .npz files.

Numbers per rule are arrays. All else is JSON, in the array `header` as UTF-8. Nothing is pickled.
A change to either bumps VERSION, and the reader keeps reading every earlier version.
"""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, get_args

import numpy as np

from gramlet.runtime.ir.binding import bind
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import (
    Beta,
    Gamma,
    Grammar,
    PitmanYor,
    Rule,
    Text,
    Unit,
    UnitClass,
)
from gramlet.runtime.ir.inventory import Inventory
from gramlet.runtime.ir.tables import Tables, offsets_of
from gramlet.runtime.ir.units import UnitKind
from gramlet.runtime.ir.validation import ARRAYS, require, require_offsets, validate, within

VERSION = 1

Arrays = Mapping[str, np.ndarray]


def save_grammar(grammar: Grammar | Inventory, file: Path | IO[bytes]) -> None:
    arrays: Any = grammar_to_arrays(grammar)
    np.savez_compressed(file, **arrays)


def load_grammar(path: Path) -> Grammar | Inventory:
    with path.open("rb") as stream, _reading(str(path), "grammar"):
        require(zipfile.is_zipfile(stream), "it is no .npz file")
        stream.seek(0)
        return grammar_from_arrays(np.load(stream, allow_pickle=False), str(path))


def grammar_to_arrays(compiled: Grammar | Inventory) -> dict[str, np.ndarray]:
    """A child is a symbol's number or, for a literal, `~` its number."""
    grammar = compiled.spelling if isinstance(compiled, Inventory) else compiled
    symbols, literals = grammar.symbols(), grammar.literals()
    numbers: dict[Any, int] = {symbol: number for number, symbol in enumerate(symbols)}
    numbers |= {literal: ~number for number, literal in enumerate(literals)}
    header = _header(
        "grammar",
        symbols=symbols,
        literals=list(map(_literal_data, literals)),
        classes={symbol: _class_data(units) for symbol, units in grammar.classes.items()},
        adaptors={symbol: _family_data(values) for symbol, values in grammar.adaptors.items()},
        fixed=sorted(grammar.fixed),
        hidden=sorted(grammar.hidden),
        segments=grammar.segments,
        units=grammar.units,
        marks=grammar.marks,
        edges=grammar.edges,
        inventory=compiled.to_data() if isinstance(compiled, Inventory) else None,
    )
    rules = grammar.rules
    return {
        "header": header,
        "rule_parent": np.array([numbers[rule.parent] for rule in rules], np.int32),
        "rule_weight": np.array([rule.weight for rule in rules], np.float64),
        "rule_offsets": offsets_of(len(rule.children) for rule in rules),
        "rule_children": np.array([numbers[c] for rule in rules for c in rule.children], np.int32),
    }


def grammar_from_arrays(arrays: Arrays, name: str) -> Grammar | Inventory:
    """`name` says in errors where the arrays come from."""
    with _reading(name, "grammar"):
        header = _read_header(arrays, "grammar", name)
        symbols = _texts(header["symbols"])
        left, right = _texts(header["edges"] or ["-", "-"])
        grammar = Grammar(
            symbols[0],
            _rules_from(arrays, symbols, list(map(_literal_from, header["literals"]))),
            {symbol: _class_from(data) for symbol, data in header["classes"].items()},
            {symbol: _family_from(data) for symbol, data in header["adaptors"].items()},
            frozenset(_texts(header["fixed"])),
            frozenset(_texts(header["hidden"])),
            _texts(header["segments"]),
            header["units"],
            _texts(header["marks"]),
            (left, right) if header["edges"] else None,
        )
        require(grammar.units in (None, *get_args(UnitKind)), "unknown units")
        require({*grammar.segments, *grammar.adaptors} <= {*grammar.symbols()}, "no such symbol")
        validate(bind(grammar, ["a"], "tokens"))
        if header["inventory"] is None:
            return grammar
    try:
        return Inventory.from_data(header["inventory"], grammar)
    except GramletError as error:
        raise GramletError(f"{name}: {error}") from None


def tables_to_arrays(tables: Tables) -> dict[str, np.ndarray]:
    families = list(map(_family_data, tables.families))
    header = _header("tables", units=tables.units, symbols=tables.symbols, families=families)
    return {"header": header} | {name: getattr(tables, name) for name in ARRAYS}


def tables_from_arrays(arrays: Arrays, name: str) -> Tables:
    with _reading(name, "tables"):
        header = _read_header(arrays, "tables", name)
        tables = Tables(
            units=_texts(header["units"]),
            symbols=_texts(header["symbols"]),
            families=tuple(map(_family_from, header["families"])),
            **{key: arrays[key] for key in ARRAYS},
        )
        validate(tables)
        return tables


@contextmanager
def _reading(name: str, what: str) -> Iterator[None]:
    """Data of any wrong shape fails with one of these."""
    wrong_shape = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError)
    wrong_bytes = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError)
    try:
        yield
    except (*wrong_shape, *wrong_bytes) as error:
        raise GramletError(
            f"{name} holds no {what} that Gramlet wrote, or is damaged ({error})"
        ) from None


def _header(what: str, **data: Any) -> np.ndarray:
    text = json.dumps({"format": f"gramlet {what}", "version": VERSION, **data})
    return np.frombuffer(text.encode(), np.uint8)


def _read_header(arrays: Arrays, what: str, name: str) -> Any:
    require("header" in arrays, "it has no header")
    header = json.loads(arrays["header"].tobytes())
    require(header["format"] == f"gramlet {what}", "it is of another format")
    if header["version"] > VERSION:
        raise GramletError(
            f"{name} has format version {header['version']}, and this Gramlet reads up to "
            f"{VERSION}; upgrade Gramlet"
        )
    return header


def _rules_from(arrays: Arrays, symbols: tuple[str, ...], literals: list[Any]) -> tuple[Rule, ...]:
    parents, offsets = arrays["rule_parent"], arrays["rule_offsets"]
    numbers, weights = arrays["rule_children"], arrays["rule_weight"]
    require_offsets(offsets, len(parents), len(numbers))
    require(within(parents, len(symbols)), "no such parent")
    require(within(numbers, len(symbols), -len(literals)) and np.all(weights > 0), "bad rule")
    children = [symbols[n] if n >= 0 else literals[~n] for n in numbers.tolist()]
    rows = (row.tolist() for row in (parents, offsets[:-1], offsets[1:], weights))
    return tuple(
        Rule(symbols[parent], tuple(children[start:end]), weight)
        for parent, start, end, weight in zip(*rows, strict=True)
    )


def _texts(data: Any) -> tuple[str, ...]:
    texts = isinstance(data, list) and all(isinstance(text, str) and text for text in data)
    require(texts, "a name is not text")
    return tuple(data)


def _literal_data(literal: Text | Unit) -> list[str]:
    return ["unit" if isinstance(literal, Unit) else "text", literal.text]


def _literal_from(data: Any) -> Text | Unit:
    kind, text = data
    require(isinstance(text, str), "a literal is not text")
    return Unit(text) if kind == "unit" else Text(text)


def _class_data(units: UnitClass) -> dict[str, Any]:
    members = None if units.members is None else list(map(_literal_data, units.members))
    return {"members": members, "excluded": list(map(_class_data, units.excluded))}


def _class_from(data: Any) -> UnitClass:
    members = None if data["members"] is None else tuple(map(_literal_from, data["members"]))
    return UnitClass(members, tuple(map(_class_from, data["excluded"])))


def _family_data(family: PitmanYor) -> dict[str, Any]:
    """A number is fixed, and a pair is a prior's parameters."""
    return {
        name: list(vars(value).values()) if isinstance(value, Beta | Gamma) else value
        for name, value in vars(family).items()
    }


def _family_from(data: Any) -> PitmanYor:
    def read(value: Any, prior: Any) -> Any:
        return prior(*map(float, value)) if isinstance(value, list) else float(value)

    return PitmanYor(read(data["discount"], Beta), read(data["concentration"], Gamma))
