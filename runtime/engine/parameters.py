"""The joint probability of the analyses, and slice sampling of the Pitman-Yor parameters."""

import math

import numpy as np

from gramlet.runtime.engine.counts import Counts
from gramlet.runtime.engine.native.buffers import Buffer, Record, buffer, record
from gramlet.runtime.engine.native.jit import entry, kernel
from gramlet.runtime.engine.native.random import uniform
from gramlet.runtime.engine.planning.hypergraph import Planner
from gramlet.runtime.ir.grammar import Beta, Gamma
from gramlet.runtime.ir.state import ChainState

FAMILY = record(
    discount="f8",
    concentration="f8",
    a="f8",  # of the discount's beta prior; 0 if the discount is fixed
    b="f8",
    shape="f8",  # of the concentration's gamma prior; 0 if the concentration is fixed
    scale="f8",
    first_urn="i8",
    end_urn="i8",
    first_table="i8",  # of a linked list of its tables, while they are tallied
)
# Element n counts the tables of n customers. `occurring` lists the sizes whose count is not zero.
SIZE = record(tables="i4", occurring="i4")

# Start with a high concentration, so that early mistakes are seldom reused.
FIRST_DISCOUNT, FIRST_CONCENTRATION = 1e-4, 1e4
LEAST_CONCENTRATION, MOST_CONCENTRATION = 1e-12, 1e12  # of one that is learned
_ROUNDS = 4  # the two parameters are correlated, so one step of each moves them little
_STEP = 2.0  # of the slice, in the logarithm of the concentration


def families_of(planner: Planner, state: ChainState | None) -> Buffer:
    members = planner.grammar.symbol_family[planner.adapted]
    rows = []
    for number, family in enumerate(planner.grammar.families):
        beta, gamma = family.discount, family.concentration
        discount = (FIRST_DISCOUNT, beta.a, beta.b) if isinstance(beta, Beta) else (beta, 0, 0)
        concentration = (
            (FIRST_CONCENTRATION, gamma.shape, gamma.scale)
            if isinstance(gamma, Gamma)
            else (gamma, 0, 0)
        )
        urns = planner.first_restaurant + np.searchsorted(members, [number, number + 1])
        rows.append((discount[0], concentration[0], *discount[1:], *concentration[1:], *urns, 0))
    families = buffer(rows, FAMILY)
    if state:
        families["discount"][:], families["concentration"][:] = (
            state.discounts,
            state.concentrations,
        )
    return families


@entry
def give_to_urns(families: Buffer, urns: Buffer) -> None:
    """Copy each family's parameters to its restaurants."""
    for number in range(families.size):
        family = families[number]
        for urn in range(family.first_urn, family.end_urn):
            urns[urn].prior, urns[urn].discount = family.concentration, family.discount


@kernel
def _log_rising(start: float, steps: float) -> float:
    """log of start (start + 1) ... (start + steps - 1)."""
    if steps <= 12 and 1e-20 < start < 1e20:  # the usual case among thousands of small restaurants
        product = 1.0
        for step in range(int(steps)):
            product *= start + step
        return math.log(product)
    if start < 1e5:
        return math.lgamma(start + steps) - math.lgamma(start)
    # Stirling's form, as the difference of two huge log gammas has no digits left.
    return (start - 0.5) * math.log1p(steps / start) + steps * (math.log(start + steps) - 1)


@kernel
def _log_openings(counts: Counts, family: Record, discount: float, concentration: float) -> float:
    """The part of the seating probability that depends on totals only."""
    total, opened, has_discount = 0.0, 0, discount > 1e-100
    for number in range(family.first_urn, family.end_urn):
        urn = counts.urns[number]
        if urn.count > 1:
            opened += urn.tables - 1
            total -= _log_rising(concentration + 1, urn.count - 1)
            if has_discount and urn.tables > 1:
                total += _log_rising(concentration / discount + 1, urn.tables - 1)
    return total + opened * math.log(discount if has_discount else concentration)


@kernel
def _log_joinings(sizes: Buffer, distinct: int, discount: float) -> float:
    """The part that depends on the sizes of the tables."""
    total, single = 0.0, math.lgamma(1 - discount)
    for index in range(distinct):
        size = sizes[index].occurring
        total += sizes[size].tables * (math.lgamma(size - discount) - single)
    return total


@kernel
def _log_density(
    counts: Counts, family: Record, sizes: Buffer, distinct: int, point: float, of_discount: bool
) -> float:
    """Of the discount, or of the logarithm of the concentration, given the other."""
    if of_discount:
        if not 0 < point < 1:
            return -math.inf
        prior = (family.a - 1) * math.log(point) + (family.b - 1) * math.log1p(-point)
        seating = _log_openings(counts, family, point, family.concentration)
        return prior + seating + _log_joinings(sizes, distinct, point)
    concentration = math.exp(point)
    if not LEAST_CONCENTRATION <= concentration <= MOST_CONCENTRATION:
        return -math.inf
    prior = family.shape * point - concentration / family.scale
    return prior + _log_openings(counts, family, family.discount, concentration)


@kernel
def _slice_sample(
    counts: Counts,
    family: Record,
    sizes: Buffer,
    distinct: int,
    point: float,
    of_discount: bool,
    random: Buffer,
) -> float:
    """One step of Neal's (2003) slice sampler: step out, then shrink."""
    level = _log_density(counts, family, sizes, distinct, point, of_discount) + math.log(
        1 - uniform(random)
    )
    low, high = 0.0, 1.0
    if not of_discount:
        low = point - _STEP * uniform(random)
        high = low + _STEP
        while _log_density(counts, family, sizes, distinct, low, of_discount) > level:
            low -= _STEP
        while _log_density(counts, family, sizes, distinct, high, of_discount) > level:
            high += _STEP
    while high - low > 1e-12:
        candidate = low + uniform(random) * (high - low)
        if _log_density(counts, family, sizes, distinct, candidate, of_discount) >= level:
            return candidate
        low, high = (candidate, high) if candidate < point else (low, candidate)
    return point


@kernel
def _tally_sizes(counts: Counts, family: Record, next_table: Buffer, sizes: Buffer) -> int:
    distinct, table = 0, family.first_table
    while table:
        customers = counts.nodes[table].customers
        if sizes[customers].tables == 0:
            sizes[distinct].occurring = customers
            distinct += 1
        sizes[customers].tables += 1
        table = next_table[table]
    return distinct


@entry
def update_parameters(
    counts: Counts,
    families: Buffer,
    symbol_family: Buffer,
    sizes: Buffer,
    next_table: Buffer,
    random: Buffer,
) -> float:
    """Resample the learned parameters; the urns get them at the next rebuild.

    Returns the log probability of the seating under them.
    """
    for table in range(counts.use[0].nodes):
        if counts.nodes[table].customers > 1:
            family = families[symbol_family[counts.nodes[table].symbol]]
            next_table[table], family.first_table = family.first_table, table
    total = 0.0
    for number in range(families.size):
        family = families[number]
        distinct = _tally_sizes(counts, family, next_table, sizes)
        for _ in range(_ROUNDS):
            if family.shape:
                start = math.log(family.concentration)
                drawn = _slice_sample(counts, family, sizes, distinct, start, False, random)
                family.concentration = math.exp(drawn)
            if family.a:
                start = family.discount
                family.discount = _slice_sample(
                    counts, family, sizes, distinct, start, True, random
                )
        total += _log_openings(counts, family, family.discount, family.concentration)
        total += _log_joinings(sizes, distinct, family.discount)
        family.first_table = 0
        for index in range(distinct):
            sizes[sizes[index].occurring].tables = 0
    return total


@entry
def log_probability_of_rules(counts: Counts, groups: int, choices: int) -> float:
    """Dirichlet-multinomial, over the first so many urns and choices."""
    total = 0.0
    for number in range(choices):
        if counts.choices[number].count:
            total += _log_rising(counts.choices[number].prior, counts.choices[number].count)
    for number in range(groups):
        if counts.urns[number].count:
            total -= _log_rising(counts.urns[number].prior, counts.urns[number].count)
    return total
