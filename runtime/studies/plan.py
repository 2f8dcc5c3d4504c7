"""A plan: options of `gramlet run` in TOML, whose lists multiply out."""

import math
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from importlib.resources import files
from itertools import product
from pathlib import Path
from typing import Any, NoReturn

from gramlet.runtime.files.text import Location, read_lines
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.runs.options import Options
from gramlet.runtime.schema import Texts, options_of

MOST_RUNS = 10_000
PARAM = "set."  # before the name of a grammar's param

Setting = dict[str, Any]  # the grammar, corpus and options of one run
Kinds = Mapping[str, type]  # per key: bool, int, float, str, or list if it is repeatable

_KINDS: Kinds = {"name": str, "grammar": str, "corpus": str} | {
    name: {Texts: list, bool: bool, int: int, float: float}.get(option.plain_kind, str)
    for name, option in options_of(Options).items()
    if name != "set"
}
_SPELLINGS = {"speaker": "speakers", "prefixes": "prefix", "seeds": "seed", "tables": "table"}
_WANTED = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}
_SHIPPED = Path(str(files("gramlet.data"))) / "plans"


@dataclass(frozen=True)
class Layout:
    """What one table shows. Its rows are the settings that differ, but for seeds and `columns`."""

    title: str = ""
    scores: tuple[str, ...] = ()
    columns: str | None = None
    digits: int = 3


@dataclass(frozen=True)
class Plan:
    title: str
    runs: list[Setting]
    layouts: list[Layout]
    folder: Path  # where its files are looked for first


def shipped() -> list[str]:
    return sorted(path.stem for path in _SHIPPED.glob("*.toml"))


def read_plan(source: Location | Mapping[str, Any], changes: Setting) -> Plan:
    """From a file, a shipped plan's name or a mapping. `changes` replace options in every run."""
    if isinstance(source, Mapping):
        return _Reader("the plan", []).plan(source, changes, Path())
    path = _locate(source)
    lines = list(read_lines(path))
    try:
        contents = tomllib.loads("\n".join(lines) + "\n")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise GramletError(f"{source} is not valid TOML: {error}") from None
    return _Reader(str(source), lines).plan(contents, changes, path.parent)


def value_of(text: str) -> Any:
    """A value on the command line: as in TOML, but text needs no quotes."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        if text.startswith("[") and text.endswith("]"):
            return [value_of(item.strip()) for item in text[1:-1].split(",")]
        return text


def _locate(source: Location) -> Path:
    if Path(source).exists() and not Path(source).is_dir():
        return Path(source)
    if str(source) in shipped():
        return _SHIPPED / f"{source}.toml"
    raise GramletError(f"there is no plan {source}; those with a name are {', '.join(shipped())}")


class _Reader:
    def __init__(self, name: str, lines: list[str]) -> None:
        self._name, self._lines = name, lines

    def plan(self, contents: Mapping[str, Any], changes: Setting, folder: Path) -> Plan:
        shared = self._spelled(contents)
        title = self._checked("title", shared.pop("title", ""), str)
        variants, tables = (self._sections(key, shared.pop(key, {})) for key in ("runs", "table"))
        replaced = _Reader("--with", [])._axes(changes)
        grids = [self._axes(shared) | self._axes(variant) | replaced for variant in variants]
        count = sum(math.prod(map(len, grid.values())) for grid in grids)
        if count > MOST_RUNS:
            raise GramletError(f"{self._name} has {count:,} runs; the limit is {MOST_RUNS:,}")
        runs = [run for grid in grids for run in self._multiplied(grid)]
        # A run that is listed twice must not count twice in a mean.
        runs = list({repr(sorted(run.items())): run for run in runs}.values())
        return Plan(title, runs, [self._layout(table, runs) for table in tables], folder)

    def _spelled(self, section: Mapping[str, Any]) -> dict[str, Any]:
        spelled: dict[str, Any] = {}
        for written, value in section.items():
            if (key := _normal(written)) in spelled:
                self._fail(key, f"`{key}` is given twice")
            spelled[key] = value
        return spelled

    def _sections(self, key: str, value: Any) -> list[Mapping[str, Any]]:
        sections = value if isinstance(value, list) else [value]
        if not (sections and all(isinstance(section, Mapping) for section in sections)):
            hint = "; to repeat each run, list seeds: seed = [1, 2, 3]" * (key == "runs")
            self._fail(key, f"`{key}` is the name of a section, [[{key}]]{hint}")
        return sections

    def _axes(self, section: Mapping[str, Any]) -> dict[str, list[Any]]:
        """The values that each option takes."""
        axes: dict[str, list[Any]] = {}
        for key, value in self._spelled(section).items():
            if key == "set" and isinstance(value, Mapping):
                axes |= self._axes({PARAM + name: each for name, each in value.items()})
            elif key == "set":
                self._fail(key, 'write a param as set.NAME = VALUE, as in set.vowels = "aeiou"')
            else:
                axes[key] = self._values(key, value)
        return axes

    def _values(self, key: str, value: Any) -> list[Any]:
        values: list[Any] = list(value) if isinstance(value, list | tuple | range) else [value]
        kind = _KINDS.get(key)
        if kind is list:
            nested = values and all(isinstance(each, list | tuple) for each in values)
            choices = values if nested else [values]
            return [[self._checked(key, item, str) for item in choice] for choice in choices]
        if not values:
            self._fail(key, f"`{key}` is an empty list, which leaves no run")
        if key.startswith(PARAM):
            return [self._param(key, each) for each in values]
        if kind is None:
            self._unknown(
                key, _KINDS, "a plan has the options of `gramlet run` that shape a result"
            )
        if key == "prefix":
            return [self._prefix(each) for each in values]
        return [self._checked(key, each, kind) for each in values]

    def _prefix(self, value: Any) -> int | str:
        if value != "all" and not (type(value) is int and value > 0):
            self._fail("prefix", f'`prefix` is a number of utterances or "all", not {value!r}')
        return value

    def _param(self, key: str, value: Any) -> Any:
        items = value if isinstance(value, list | tuple) else [value]
        if not all(type(item) in (str, int, float) for item in items):
            self._fail(key, f"`{key}` takes a number, text or a list of those, not {value!r}")
        return list(value) if isinstance(value, tuple) else value

    def _checked(self, key: str, value: Any, kind: Any) -> Any:
        if kind is str and isinstance(value, Path):
            return str(value)
        if type(value) is not kind and not (kind is float and type(value) is int):
            self._fail(key, f"`{key}` takes {_WANTED[kind]}, not {value!r}")
        return int(value) if isinstance(value, float) and value.is_integer() else value

    def _multiplied(self, grid: dict[str, list[Any]]) -> Iterator[Setting]:
        for needed in ("grammar", "corpus"):
            if needed not in grid:
                raise GramletError(
                    f'{self._name} names no {needed}; add {needed} = "..." at its top'
                )
        grid = grid | {"seed": grid.get("seed", [0])}
        return (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))

    def _layout(self, section: Mapping[str, Any], runs: list[Setting]) -> Layout:
        kinds = {"title": str, "columns": str, "digits": int, "scores": list}
        section = self._spelled(section)
        for key in section.keys() - kinds.keys():
            self._unknown(key, kinds, "options of the runs go above the first [table]")
        given = {
            key: self._checked(key, section[key], kinds[key]) for key in section if key != "scores"
        }
        scores = section.get("scores", [])
        listed = scores if isinstance(scores, list | tuple) else [scores]
        given["scores"] = tuple(self._checked("scores", score, str) for score in listed)
        if not 0 <= given.get("digits", 0) <= 10:
            self._fail("digits", "`digits` is from 0 to 10")
        if "columns" in given:
            given["columns"] = _normal(given["columns"])
            if not any(given["columns"] in run for run in runs):
                self._fail("columns", f"`columns` names {given['columns']}, which no run sets")
        return Layout(**given)

    def _unknown(self, key: str, known: Kinds, otherwise: str) -> NoReturn:
        close = get_close_matches(key, known, 1, 0.7)
        self._fail(
            key, f"`{key}` is unknown here; {f'did you mean `{close[0]}`?' if close else otherwise}"
        )

    def _fail(self, key: str, message: str) -> NoReturn:
        name = "[-_]".join(map(re.escape, key.removeprefix(PARAM).split("_")))
        pattern = re.compile(rf"\s*(set\.)?{name}s?\s*=", re.IGNORECASE)
        numbers = [number for number, line in enumerate(self._lines, 1) if pattern.match(line)]
        place = f"{self._name}:{numbers[0]}" if len(numbers) == 1 else self._name
        raise GramletError(f"{place}: {message}")


def _normal(key: str) -> str:
    if key.startswith(PARAM):
        return key
    key = key.lower().replace("-", "_")
    return _SPELLINGS.get(key, key)
