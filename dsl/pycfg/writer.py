"""Writes a grammar for py-cfg: the same model, as far as .lt can say it."""

import re
from collections.abc import Sequence

from gramlet.dsl.pycfg.reader import DEFAULT_DISCOUNT
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import Beta, Gamma, Grammar, PitmanYor, Unit
from gramlet.runtime.ir.grounding import full_alphabet, ground_rules
from gramlet.runtime.ir.listing import show_number
from gramlet.runtime.ir.units import UnitKind

FROZEN = 1e9  # pseudo-counts that no corpus can move


def write_lt(grammar: Grammar, alphabet: Sequence[str], kind: UnitKind) -> str:
    """Classes become a rule for each of their units in `alphabet`."""
    if grammar.committee:
        label = grammar.committee[0].label
        raise GramletError(f"py-cfg has no committees; pick a member, as with --set {label}")
    units = full_alphabet(grammar, alphabet, kind)
    rules = ground_rules(grammar, units, kind)
    names = _names(list(rules), units)
    lines = []
    for parent, weights in rules.items():
        frozen = parent in grammar.fixed and len(weights) > 1
        scale = FROZEN / sum(weights.values()) if frozen else 1.0
        adaptor = _adaptor_numbers(grammar.adaptors.get(parent))
        for children, weight in weights.items():
            numbers = [weight * scale, *adaptor] if adaptor or weight * scale != 1 else []
            words = (c.text if isinstance(c, Unit) else names[c] for c in children)
            lines.append(" ".join([*map(show_number, numbers), names[parent], "-->", *words]))
    return "".join(f"{line}\n" for line in lines)


def _adaptor_numbers(parameters: PitmanYor | None) -> list[float]:
    if parameters is None:
        return [1]
    discount = None if isinstance(parameters.discount, Beta) else parameters.discount
    if isinstance(parameters.concentration, Gamma):
        return [] if discount is None else [discount]
    return [DEFAULT_DISCOUNT if discount is None else discount, parameters.concentration]


def _names(symbols: list[str], units: list[str]) -> dict[str, str]:
    """py-cfg has no quotes, so a symbol must differ from every unit and look like no number."""
    taken, names = set(units), {}
    for symbol in symbols:
        name = re.sub(r"""[\s\\'%()"]+""", "_", symbol).strip("_") or "Symbol"
        name = f"_{name}" if name[0] in "0123456789+-." else name
        while name in taken:
            name += "_"
        taken.add(name)
        names[symbol] = name
    return names


def matching_options(grammar: Grammar) -> list[str]:
    """What to tell a user of py-cfg: it takes priors as options, the same for all adaptors."""
    discounts = {adaptor.discount for adaptor in grammar.adaptors.values()}
    concentrations = {adaptor.concentration for adaptor in grammar.adaptors.values()}
    betas = [prior for prior in discounts if isinstance(prior, Beta)]
    gammas = [prior for prior in concentrations if isinstance(prior, Gamma)]
    options = "-D -E -R -1"
    for beta in betas[:1]:
        options += f" -e {show_number(beta.a)} -f {show_number(beta.b)}"
    for gamma in gammas[:1]:
        options += f" -g {show_number(gamma.scale)} -h {show_number(gamma.shape)}"
    notes = [f"note: run py-cfg with {options}"]
    if (betas and len(discounts - {0}) > 1) or (gammas and len(concentrations) > 1):
        notes.append("warning: py-cfg learns a parameter for all adaptors or none, under one prior")
    if betas and not gammas:
        notes.append("warning: py-cfg learns discounts only if it also learns concentrations")
    return notes
