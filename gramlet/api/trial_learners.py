"""How an experiment makes one run, with either kind of grammar."""

from collections.abc import Sequence
from dataclasses import fields
from inspect import signature
from pathlib import Path
from typing import Any, get_args, get_origin

from gramlet.api import ccg
from gramlet.api.learning import fit, resume
from gramlet.runtime.files import results
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.inventory import Inventory
from gramlet.runtime.learners.ccg.options import Options as LearnerOptions
from gramlet.runtime.studies.plan import Kinds, Options
from gramlet.runtime.studies.prefixes import check_length, shortened

_RUNNING = {"jobs", "scheduler", "executor", "callback", "progress", "checkpoint_every"}
_NOT_IN_PLANS = {"output", "set", "samples", "overwrite", *_RUNNING}


def _kind(annotation: Any) -> type:
    if get_origin(annotation) is Sequence:
        return list
    kinds = (annotation, *get_args(annotation))
    return next((kind for kind in (bool, float, int) if kind in kinds), str)


# What a plan may hold follows from what the learners take.
_ADAPTOR: Kinds = {
    name: _kind(parameter.annotation)
    for name, parameter in signature(fit).parameters.items()
    if name not in _NOT_IN_PLANS
}
_CCG: Kinds = {field.name: _kind(field.type) for field in fields(LearnerOptions)}
OPTION_KINDS: Kinds = {**_CCG, **_ADAPTOR}


def check_options(grammar: Grammar | Inventory, options: Options) -> None:
    is_ccg = isinstance(grammar, Inventory)
    allowed = {*_CCG, "grammar", "corpus", "encoding"} if is_ccg else _ADAPTOR
    for name in options:
        if name in OPTION_KINDS and name not in allowed:
            kind = "a CCG inventory" if is_ccg else "an adaptor grammar"
            raise GramletError(f"`{name}` does not apply to {options['grammar']}, which is {kind}")


def make_run(grammar: Grammar | Inventory, options: Options, path: Path, **running: Any) -> None:
    """Begin the run in `path`, or go on with it."""
    count = options.get("prefix", "all")
    options = {name: value for name, value in options.items() if name not in ("name", "prefix")}
    if isinstance(grammar, Inventory):
        _make_ccg_run(options, None if count == "all" else count, path, **running)
    elif results.format_of(path):
        resume(path, **running)
    else:
        options = options if count == "all" else shortened(options, count, grammar.units)
        fit(output=path, **options, **running)


def _make_ccg_run(options: Options, count: int | None, path: Path, **running: Any) -> None:
    """These take seconds and keep no chains, so one that was interrupted is made again."""
    source, corpus = options.pop("grammar"), options.pop("corpus")
    examples = ccg.examples_of(corpus, options.get("encoding"))
    if count:
        check_length(corpus, len(examples), count)
        examples = examples.take(range(count))
    ccg.fit(source, examples, path, overwrite=True, **options, **running)
