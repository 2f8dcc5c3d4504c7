"""The statements that say more about types: `silent`, `unknown`, `sounds` and `cache`."""

from dataclasses import replace
from typing import Any, get_args

from gramlet.dsl.diagnostics import Fault, Report
from gramlet.dsl.passes.adaptors import parameter_value
from gramlet.dsl.passes.unrolling import Unrolled
from gramlet.dsl.passes.values import Scope
from gramlet.dsl.syntax import nodes
from gramlet.runtime.ir.form_models import Cache, Sound
from gramlet.runtime.ir.grammar import PitmanYor
from gramlet.runtime.ir.inventory import LexicalType

_CACHES = {"forms": "cache", "core": "core", "ending": "ending", "context": "context"}


def with_traits(types: dict[str, LexicalType], unrolled: Unrolled) -> tuple[LexicalType, ...]:
    """A later statement replaces an earlier one, so an importer's replaces an import's."""
    types, report = dict(types), unrolled.report
    for trait, scope in unrolled.each(nodes.Trait):
        with report:
            for node in trait.types:
                if (name := scope.symbol(node)) in types:
                    types[name] = _changed(types[name], trait, scope, report)
                elif not report.failed:
                    help = report.did_you_mean(name, types) or "name a `type` statement"
                    raise Fault(node.span, f"there is no type `{name}`", help)
    return tuple(types.values())


def _changed(pattern: LexicalType, trait: nodes.Trait, scope: Scope, report: Report) -> LexicalType:
    change: dict[str, Any] = {"unknown": True}
    match trait:
        case nodes.Silent():
            return replace(pattern, silent=True)
        case nodes.Sounds(_, sounds):
            change = {"sounds": tuple(dict.fromkeys(scope.texts(sounds)))}
            if not set(change["sounds"]) <= set(get_args(Sound)):
                help = "write [letter, vowel], one of the two, or []"
                raise Fault(sounds.span, "a form can depend on a `letter` and a `vowel`", help)
        case nodes.Cache(_, level):
            if level.text not in _CACHES:
                help = f"the caches are {', '.join(_CACHES)}"
                raise Fault(level.span, f"there is no cache `{level.text}`", help)
            change = {_CACHES[level.text]: _cache(trait, scope, report)}
    return replace(pattern, forms=replace(pattern.forms, **change))


def _cache(node: nodes.Cache, scope: Scope, report: Report) -> Cache | None:
    if node.absent:
        if node.absent.text != "none":
            help = "write `none`, or settings such as `(discount=0)`; commas go between types"
            raise Fault(node.absent.span, f"did not expect `{node.absent.text}` here", help)
        if node.level.text == "forms":
            message = "a type cannot do without its cache of forms, which is its lexicon"
            raise Fault(node.absent.span, message, "give it settings such as `(discount=0)`")
        return None
    settings = {setting.name.text: setting for setting in node.settings}
    shrink = settings.pop("shrink", None)
    values: Any = {name: parameter_value(each, scope, report) for name, each in settings.items()}
    if shrink is None:
        return Cache(PitmanYor(**values))
    power = float(scope.number(shrink.values[0]))
    if shrink.prior or not 0 <= power <= 10 or not isinstance(values.get("concentration"), float):
        message = "`shrink` is a number from 0 to 10, and needs a fixed concentration"
        raise Fault(shrink.span, message, "write `(concentration=1, shrink=1.5)`")
    return Cache(PitmanYor(**values), power)
