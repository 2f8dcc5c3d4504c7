"""Grammars and tables as named arrays, and compiled grammars as .npz files.

Numbers per rule are arrays. All else is JSON, in the array `header` as UTF-8. Nothing is pickled.
A change to either bumps the version, and the reader keeps reading every earlier version.
"""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import astuple, replace
from pathlib import Path
from typing import IO, Annotated, Any, Literal, TypeVar

import msgspec
import numpy as np

from gramlet.runtime.ir.binding import bind
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import (
    Beta,
    Gamma,
    Grammar,
    NamedClass,
    PitmanYor,
    Refusal,
    Rule,
    Text,
    Unit,
    UnitClass,
)
from gramlet.runtime.ir.grounding import class_operands
from gramlet.runtime.ir.inventory import Inventory
from gramlet.runtime.ir.named_classes import membership
from gramlet.runtime.ir.tables import Tables, offsets_of
from gramlet.runtime.ir.units import UnitKind
from gramlet.runtime.ir.validation import ARRAYS, require, require_offsets, validate, within

VERSIONS = {"grammar": 2, "tables": 1}  # grammar 2 added named classes, committees, combinators

Arrays = Mapping[str, np.ndarray]
Header = TypeVar("Header")

_Name = Annotated[str, msgspec.Meta(min_length=1)]
_Operand = tuple[Literal["text", "unit", "class"], str]
_OPERANDS: dict[Any, Any] = {"text": Text, "unit": Unit, "class": NamedClass}
_KINDS = {operand: kind for kind, operand in _OPERANDS.items()}


class _Stamp(msgspec.Struct):
    format: str
    version: int


class _Class(msgspec.Struct):
    members: list[_Operand] | None
    excluded: list["_Class"]


class _Family(msgspec.Struct):
    """A number is fixed, and a pair is a prior's parameters."""

    discount: float | tuple[float, float]
    concentration: float | tuple[float, float]


class _GrammarHeader(msgspec.Struct, omit_defaults=True):
    symbols: tuple[_Name, ...]
    literals: list[tuple[Literal["text", "unit"], str]]
    classes: dict[str, _Class]
    adaptors: dict[str, _Family]
    fixed: list[_Name]
    hidden: list[_Name]
    segments: tuple[_Name, ...]
    units: UnitKind | None
    marks: tuple[_Name, ...]
    edges: tuple[_Name, _Name] | None
    inventory: Any
    threshold: Annotated[float, msgspec.Meta(ge=0, lt=1)] | None = None
    refusals: list[Refusal] = []
    committee: int = 0  # member n has a grammar's arrays, each named `member{n}_...`
    label: str = ""
    found: dict[str, tuple[str, ...]] = {}


class _TablesHeader(msgspec.Struct):
    units: tuple[_Name, ...]
    symbols: tuple[_Name, ...]
    families: list[_Family]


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
    header = _GrammarHeader(
        symbols=tuple(symbols),
        literals=list(map(_operand_data, literals)),
        classes={symbol: _class_data(units) for symbol, units in grammar.classes.items()},
        adaptors={symbol: _family_data(values) for symbol, values in grammar.adaptors.items()},
        fixed=sorted(grammar.fixed),
        hidden=sorted(grammar.hidden),
        segments=grammar.segments,
        units=grammar.units,
        marks=grammar.marks,
        edges=grammar.edges,
        inventory=compiled.to_data() if isinstance(compiled, Inventory) else None,
        refusals=list(grammar.refusals),
        threshold=grammar.threshold,
        committee=len(grammar.committee),
        label=grammar.label,
        found=grammar.found,
    )
    members = {
        f"member{number}_{key}": array
        for number, member in enumerate(grammar.committee)
        for key, array in grammar_to_arrays(member).items()
    }
    rules = grammar.rules
    return members | {
        "header": _header("grammar", _version_of(compiled), header),
        "rule_parent": np.array([numbers[rule.parent] for rule in rules], np.int32),
        "rule_weight": np.array([rule.weight for rule in rules], np.float64),
        "rule_offsets": offsets_of(len(rule.children) for rule in rules),
        "rule_children": np.array([numbers[c] for rule in rules for c in rule.children], np.int32),
    }


def _version_of(grammar: Grammar | Inventory) -> int:
    """The oldest that holds it. Experiments know a grammar by its bytes, which must not drift."""
    if isinstance(grammar, Inventory):
        return _version_of(grammar.spelling) if grammar.fits_first_version else 2
    named = any(isinstance(operand, NamedClass) for operand in class_operands(grammar))
    votes = grammar.committee or grammar.label or grammar.threshold is not None
    return 2 if named or votes or grammar.found or grammar.refusals else 1


def grammar_from_arrays(arrays: Arrays, name: str) -> Grammar | Inventory:
    """`name` says in errors where the arrays come from."""
    with _reading(name, "grammar"):
        grammar, header = _grammar_from(arrays, name)
        members = (_part(arrays, f"member{number}_") for number in range(header.committee))
        grammar = replace(grammar, committee=tuple(_grammar_from(m, name)[0] for m in members))
        if header.inventory is None:
            return grammar
    try:
        return Inventory.from_data(header.inventory, grammar)
    except GramletError as error:
        raise GramletError(f"{name}: {error}") from None


def _part(arrays: Arrays, prefix: str) -> Arrays:
    return {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}


def _grammar_from(arrays: Arrays, name: str) -> tuple[Grammar, _GrammarHeader]:
    header = _read_header(arrays, "grammar", _GrammarHeader, name)
    grammar = Grammar(
        start=header.symbols[0],
        rules=_rules_from(arrays, header.symbols, list(map(_operand_from, header.literals))),
        classes={symbol: _class_from(data) for symbol, data in header.classes.items()},
        adaptors={symbol: _family_from(data) for symbol, data in header.adaptors.items()},
        fixed=frozenset(header.fixed),
        hidden=frozenset(header.hidden),
        segments=header.segments,
        units=header.units,
        marks=header.marks,
        edges=header.edges,
        refusals=tuple(header.refusals),
        threshold=header.threshold,
        label=header.label,
        found=header.found,
    )
    require({*grammar.segments, *grammar.adaptors} <= {*grammar.symbols()}, "no such symbol")
    require(all(membership(c) for r in grammar.refusals for c in r.classes), "no such class")
    validate(bind(grammar, ["a"], "tokens"))
    return grammar, header


def tables_to_arrays(tables: Tables) -> dict[str, np.ndarray]:
    header = _TablesHeader(tables.units, tables.symbols, list(map(_family_data, tables.families)))
    return {"header": _header("tables", VERSIONS["tables"], header)} | {
        name: getattr(tables, name) for name in ARRAYS
    }


def tables_from_arrays(arrays: Arrays, name: str) -> Tables:
    with _reading(name, "tables"):
        header = _read_header(arrays, "tables", _TablesHeader, name)
        tables = Tables(
            units=header.units,
            symbols=header.symbols,
            families=tuple(map(_family_from, header.families)),
            **{key: arrays[key] for key in ARRAYS},
        )
        validate(tables)
        return tables


@contextmanager
def _reading(name: str, what: str) -> Iterator[None]:
    """Data of any wrong shape fails with one of these."""
    wrong_shape = (
        msgspec.MsgspecError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        ArithmeticError,
    )
    wrong_bytes = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError)
    try:
        yield
    except (*wrong_shape, *wrong_bytes) as error:
        raise GramletError(
            f"{name} holds no {what} that Gramlet wrote, or is damaged ({error})"
        ) from None


def _header(what: str, version: int, header: msgspec.Struct) -> np.ndarray:
    stamp = {"format": f"gramlet {what}", "version": version}
    return np.frombuffer(json.dumps(stamp | msgspec.to_builtins(header)).encode(), np.uint8)


def _read_header(arrays: Arrays, what: str, kind: type[Header], name: str) -> Header:
    require("header" in arrays, "it has no header")
    data = json.loads(arrays["header"].tobytes())
    stamp = msgspec.convert(data, _Stamp)
    require(stamp.format == f"gramlet {what}", "it is of another format")
    if stamp.version > VERSIONS[what]:
        raise GramletError(
            f"{name} has format version {stamp.version}, and this Gramlet reads up to "
            f"{VERSIONS[what]}; upgrade Gramlet"
        )
    return msgspec.convert(data, kind)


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


def _operand_data(operand: Text | Unit | NamedClass) -> Any:
    return _KINDS[type(operand)], operand.text


def _operand_from(data: _Operand) -> Any:
    kind, text = data
    require(kind != "class" or membership(text) is not None, "no such class")
    return _OPERANDS[kind](text)


def _class_data(units: UnitClass) -> _Class:
    members = None if units.members is None else list(map(_operand_data, units.members))
    return _Class(members, list(map(_class_data, units.excluded)))


def _class_from(data: _Class) -> UnitClass:
    members = None if data.members is None else tuple(map(_operand_from, data.members))
    return UnitClass(members, tuple(map(_class_from, data.excluded)))


def _family_data(family: PitmanYor) -> _Family:
    return _Family(*astuple(family))


def _family_from(data: _Family) -> PitmanYor:
    discount, concentration = data.discount, data.concentration
    return PitmanYor(
        Beta(*discount) if isinstance(discount, tuple) else discount,
        Gamma(*concentration) if isinstance(concentration, tuple) else concentration,
    )
