"""Gives params the values of `--set`."""

import math
import os
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from pathlib import Path

from gramlet.dsl.diagnostics import NOWHERE, Fault, Report, Source
from gramlet.dsl.passes.values import Params, Scalar, Scope, Value, as_text
from gramlet.dsl.syntax import nodes
from gramlet.dsl.syntax.parser import parse
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import NamedClass
from gramlet.runtime.ir.named_classes import membership

Settings = Mapping[str, object]

_HYPHENS = "-‐‑–"
_LIST = re.compile(
    r'[^,]{1,4}(,[^,]{1,4}){2,}|\[".*"\]'
)  # in place of a class: a,e,i or ["a", "e"]


def apply_settings(
    params: Params, settings: Settings, report: Report
) -> dict[str, tuple[str, ...]]:
    """Text is read as the kind of value that the param has by default. Returns the texts given."""
    given: dict[str, Value] = {}
    for name, setting in settings.items():
        with report:
            if name not in params.definitions:
                raise unknown_setting(name, params.definitions, report)
            given[name] = _converted(name, setting, params.get(name))
            _check_member(name, given[name], params)
            if given[name] == () and str(setting).startswith("@"):
                message = f"--set {name}: {str(setting)[1:]} is empty"
                report.warning(NOWHERE, message, "write an item a line")
    params.values = dict(given)  # what was computed from the defaults no longer holds
    lists = {name: value if isinstance(value, tuple) else (value,) for name, value in given.items()}
    return {name: tuple(i for i in items if isinstance(i, str)) for name, items in lists.items()}


def _check_member(name: str, value: Value, params: Params) -> None:
    committee = params.definitions[name]
    if isinstance(committee, nodes.Committee) and not isinstance(value, Real):
        seats = dict.fromkeys(params.seats(committee))
        if value not in seats:
            help = f"its members are {', '.join(map(as_text, seats))}"
            raise Fault(NOWHERE, f"--set {name}: the committee has no such member", help)


def unknown_setting(name: str, known: Iterable[str], report: Report) -> Fault:
    listed = f"its params are {', '.join(known)}" if known else "it has no params"
    help = report.did_you_mean(name, known) or listed
    return Fault(NOWHERE, f"--set {name}: the grammar has no such param", help)


def _converted(name: str, setting: object, default: Value | None) -> Value:
    if isinstance(default, Real):
        return _number(name, setting)
    if isinstance(setting, os.PathLike):
        return _lines(name, Path(setting))
    if isinstance(setting, Iterable) and not isinstance(setting, str):
        items = sorted(setting, key=str) if isinstance(setting, set | frozenset) else setting
        return _affixes(name, list(map(_scalar, items)))
    text = str(setting)
    if text.startswith("@") and not text.startswith("@@"):
        return _lines(name, Path(os.path.expanduser(text[1:])))
    text = unicodedata.normalize("NFC", text.removeprefix("@"))
    if isinstance(default, NamedClass) and membership(text):
        return NamedClass(text)
    if not isinstance(default, tuple) and not (
        isinstance(default, NamedClass) and _LIST.fullmatch(text)
    ):
        return text
    if text.startswith("[") and text.endswith("]"):
        return _written_list(name, text)
    return _affixes(name, [item.strip() for item in text.split(",") if item.strip()])


def _affixes(name: str, items: Sequence[Scalar]) -> tuple[Scalar, ...]:
    """Linguists write -ed and un-. Elsewhere a hyphen may be part of an item, as in eSpeak's ə-."""
    texts = [item for item in items if isinstance(item, str)]
    if name.endswith(("fix", "fixes")) or all(text.strip(_HYPHENS) != text for text in texts):
        return tuple(i.strip(_HYPHENS) or i if isinstance(i, str) else i for i in items)
    return tuple(items)


def _scalar(item: object) -> Scalar:
    return float(item) if isinstance(item, Real) else unicodedata.normalize("NFC", str(item))


def _number(name: str, setting: object) -> float:
    try:
        if math.isfinite(number := float(str(setting))):
            return number
    except ValueError:
        pass
    raise Fault(NOWHERE, f"--set {name}: `{setting}` is not a number", f"write --set {name}=2")


def _lines(name: str, path: Path) -> Value:
    from gramlet.runtime.data.lists import read_list  # which few grammars need

    try:
        return _affixes(name, read_list(path, name))
    except (OSError, ValueError, GramletError) as error:
        reason = f"{path}: {error.strerror}" if isinstance(error, OSError) else error
        help = "@FILE reads an item a line; for a value that starts with @, write @@"
        raise Fault(NOWHERE, f"--set {name}: {reason}", help) from None


def _written_list(name: str, text: str) -> Value:
    report = Report()
    match parse(Source("", f"param _ = {text}"), report):
        case [nodes.Param(value=value)] if not report.failed:
            with report:
                return Scope(Params({}, report), {}).value(value)
    help = f"""write --set {name}=a,b or --set '{name}=["a", "b"]'"""
    raise Fault(NOWHERE, f"--set {name}: `{text}` is not a list", help)
