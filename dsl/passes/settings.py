"""Gives params the values of `--set`."""

import math
import os
import unicodedata
from collections.abc import Iterable, Mapping
from numbers import Real
from pathlib import Path

from gramlet.dsl.diagnostics import NOWHERE, Problem, Report, Source, read_text
from gramlet.dsl.passes.values import Params, Scalar, Scope, Value
from gramlet.dsl.syntax import nodes
from gramlet.dsl.syntax.parser import parse
from gramlet.runtime.ir.errors import GramletError

Settings = Mapping[str, object]


def apply_settings(params: Params, settings: Settings, report: Report) -> None:
    """Text is read as the kind of value that the param has by default."""
    given: dict[str, Value] = {}
    for name, setting in settings.items():
        with report:
            if name not in params.definitions:
                raise unknown_setting(name, params.definitions, report)
            given[name] = _converted(name, setting, params.get(name))
            if given[name] == () and str(setting).startswith("@"):
                message = f"--set {name}: {str(setting)[1:]} is empty"
                report.warning(NOWHERE, message, "write an item a line")
    params.values = given  # what was computed from the defaults no longer holds


def unknown_setting(name: str, known: Iterable[str], report: Report) -> Problem:
    listed = f"its params are {', '.join(known)}" if known else "it has no params"
    help = report.did_you_mean(name, known) or listed
    return Problem(NOWHERE, f"--set {name}: the grammar has no such param", help)


def _converted(name: str, setting: object, default: Value | None) -> Value:
    if isinstance(default, Real):
        return _number(name, setting)
    if isinstance(setting, os.PathLike):
        return _lines(name, Path(setting))
    if isinstance(setting, Iterable) and not isinstance(setting, str):
        items = sorted(setting, key=str) if isinstance(setting, set | frozenset) else setting
        return tuple(map(_scalar, items))
    text = str(setting)
    if text.startswith("@") and not text.startswith("@@"):
        return _lines(name, Path(os.path.expanduser(text[1:])))
    text = unicodedata.normalize("NFC", text.removeprefix("@"))
    if not isinstance(default, tuple):
        return text
    if text.startswith("[") and text.endswith("]"):
        return _written_list(name, text)
    return tuple(item.strip() for item in text.split(",") if item.strip())


def _scalar(item: object) -> Scalar:
    return float(item) if isinstance(item, Real) else unicodedata.normalize("NFC", str(item))


def _number(name: str, setting: object) -> float:
    try:
        if math.isfinite(number := float(str(setting))):
            return number
    except ValueError:
        pass
    raise Problem(NOWHERE, f"--set {name}: `{setting}` is not a number", f"write --set {name}=2")


def _lines(name: str, path: Path) -> tuple[str, ...]:
    try:
        text = unicodedata.normalize("NFC", read_text(path))
    except (OSError, ValueError, GramletError) as error:
        reason = f"{path}: {error.strerror}" if isinstance(error, OSError) else error
        help = "@FILE reads an item a line; for a value that starts with @, write @@"
        raise Problem(NOWHERE, f"--set {name}: {reason}", help) from None
    return tuple(line.strip() for line in text.splitlines() if line.strip())


def _written_list(name: str, text: str) -> Value:
    report = Report()
    match parse(Source("", f"param _ = {text}"), report):
        case [nodes.Param(value=value)] if not report.failed:
            with report:
                return Scope(Params({}, report), {}).value(value)
    help = f"""write --set {name}=a,b or --set '{name}=["a", "b"]'"""
    raise Problem(NOWHERE, f"--set {name}: `{text}` is not a list", help)
