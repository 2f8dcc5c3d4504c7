"""Slow, obvious twins of the engine's kernels, and small tables to try them on."""

import math
import re
from collections import Counter
from functools import cache
from itertools import combinations, pairwise

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from gramlet.runtime.ir.grammar import PitmanYor
from gramlet.runtime.ir.tables import KnownCuts, TablesBuilder, Utterances

FIXED = PitmanYor(0.0, 1.0)

UNIGRAM = """
    Words -> Word | Word Words
    @Word -> Letters
    Letters -> Letter | Letter Letters
    Letter -> a | b
"""
COLLOC = f"Collocs -> Colloc | Colloc Collocs; @Colloc -> Words; {UNIGRAM}"


def tables_of(text, parameters=FIXED, fixed=()):
    """Rules such as `@Word -> Letter Letters | ab`; a word in lower case is a spelling."""
    builder = TablesBuilder(
        sorted(
            {
                letter
                for word in text.split()
                if word.islower() and word[0].isalpha()
                for letter in word
            }
        )
    )
    for line in filter(str.strip, text.replace(";", "\n").splitlines()):
        name, alternatives = map(str.strip, line.split("->"))
        parent = builder.symbol(name.lstrip("@"))
        if name.startswith("@"):
            builder.adapt(parent, builder.family(parameters))
        for alternative in map(str.split, alternatives.split("|")):
            weight = float(alternative.pop()) if alternative[-1][0].isdigit() else 1.0
            choice = builder.choice(parent, weight, fixed=name in fixed)
            if alternative[0].islower():
                builder.spelling(parent, alternative[0], choice)
            else:
                builder.rule(parent, [builder.symbol(child) for child in alternative], choice)
    return builder.build()


def utterances_of(tables, lines, segments=("Word",), marks=""):
    """In a line, `|` is a required cut and `=` a forbidden one."""
    units = [re.findall(r"([|=]?)(\w)", line) for line in lines]
    gaps = np.array([("", "|", "=").index(gap) for line in units for gap, _ in line], np.int8)
    known = None
    if gaps.any():
        known = KnownCuts(
            gaps, list(map(tables.symbols.index, segments)), list(map(tables.units.index, marks))
        )
    return Utterances.of(
        [[tables.units.index(unit) for _, unit in line] for line in units], 0, known
    )


@st.composite
def random_tables(draw, weights=(0.5, 1, 3)):
    """Any mix of left, right and centre recursion, long rules, spellings and nested adaptors."""
    names = "SABCD"[: draw(st.integers(1, 5))]
    rules = {}
    for index, name in enumerate(names):
        options = [
            st.text("ab", min_size=1, max_size=2),
            st.lists(st.sampled_from(names), min_size=2, max_size=3).map(" ".join),
        ]
        if later := names[index + 1 :]:
            options.append(st.lists(st.sampled_from(later), min_size=1, max_size=2).map(" ".join))
            options.append(st.sampled_from(later).map(lambda other, name=name: f"{other} {name}"))
        rules[name] = draw(st.lists(st.one_of(options), min_size=1, max_size=4, unique=True))

    def below(name):
        found = {name}
        for _ in names:
            found |= {
                child for parent in found for child in " ".join(rules[parent]) if child in names
            }
        return {child for parent in found for child in " ".join(rules[parent]) if child in names}

    lines = []
    for name in names:
        adapted = name not in below(name) and draw(st.booleans())
        weighted = [f"{rule} {draw(st.sampled_from(weights))}" for rule in rules[name]]
        lines.append(f"{'@' * adapted}{name} -> {' | '.join(weighted)}")
    parameters = draw(st.sampled_from([FIXED, PitmanYor(0.5, 2.0), PitmanYor()]))
    fixed = draw(st.sets(st.sampled_from(names), max_size=1))
    return tables_of("\n".join([*lines, "Unused -> a | b"]), parameters, fixed)


@st.composite
def random_problems(draw, longest=20, weights=(0.5, 1, 3)):
    """Tables, and a few strings that they derive."""
    tables = draw(random_tables(weights))
    random, strings = draw(st.randoms(use_true_random=True)), []
    for _ in range(40):
        units, pending = [], [0]
        while pending and len(units) + len(pending) <= longest:
            rule = random.choice(rules_of(tables, pending.pop()))
            if tables.rule_spells[rule]:
                units += tables.children(rule)
            else:
                pending += tables.children(rule)[::-1]
        if not pending:
            strings.append(tuple(units))
    assume(strings)
    return tables, sorted(strings, key=len)[-5:]


def rules_of(tables, symbol):
    return [rule for rule, parent in enumerate(tables.rule_parent) if parent == symbol]


def pieces(units, count):
    for cuts in combinations(range(1, len(units)), count - 1):
        yield [units[start:end] for start, end in pairwise((0, *cuts, len(units)))]


def rule_probability(tables, rule, uses):
    """`uses` counts choices."""
    choice = tables.rule_choice[rule]
    group = tables.choice_group[choice]
    learns = not tables.group_fixed[group]
    weights = {
        other: tables.choice_weight[other] + learns * uses[other]
        for other, its_group in enumerate(tables.choice_group)
        if its_group == group
    }
    return weights[choice] / sum(weights.values())


def counts_of(tables, state):
    """The uses of each choice, and (symbol, yield, customers) for each table."""
    if state is None:
        return Counter(), []

    def spelled(node):
        units = ()
        for item in state.items[state.item_offsets[node] : state.item_offsets[node + 1]]:
            if item < 0:
                units += spelled(~item)
            elif tables.rule_spells[item]:
                units += tuple(tables.children(item))
        return units

    uses = Counter(tables.rule_choice[item] for item in state.items if item >= 0)
    customers = Counter(~item for item in state.items if item < 0)
    return uses, [(state.node_symbol[node], spelled(node), n) for node, n in customers.items()]


def inside(tables, state, string):
    """The snapshot probability of a string from symbol 0."""
    uses, seated = counts_of(tables, state)

    @cache
    def weight(symbol, units):
        options = [0.0]
        for rule in rules_of(tables, symbol):
            children, chance = tables.children(rule), rule_probability(tables, rule, uses)
            if tables.rule_spells[rule]:
                options.append(chance * (tuple(children) == units))
            else:
                for parts in pieces(units, len(children)):
                    options.append(chance * math.prod(map(weight, children, parts)))
        family = tables.symbol_family[symbol]
        here = [(spelled, n) for owner, spelled, n in seated if owner == symbol]
        if not here:
            return sum(options)
        discount, concentration = state.discounts[family], state.concentrations[family]
        cached = sum(n - discount for spelled, n in here if spelled == units)
        fresh = (concentration + discount * len(here)) * sum(options)
        return (cached + fresh) / (concentration + sum(n for _, n in here))

    return weight(0, tuple(string))


def log_probability(tables, state):
    """Of the analyses and the seating, one event after another."""
    total, uses = 0.0, Counter()
    for rule in state.items[state.items >= 0]:
        total += math.log(rule_probability(tables, rule, uses))
        uses[tables.rule_choice[rule]] += 1
    customers, opened = Counter(), Counter()
    for symbol, _, size in counts_of(tables, state)[1]:
        family = tables.symbol_family[symbol]
        discount, concentration = state.discounts[family], state.concentrations[family]
        for seated in range(size):
            weight = seated - discount if seated else concentration + discount * opened[symbol]
            total += math.log(weight / (concentration + customers[symbol]))
            customers[symbol] += 1
        opened[symbol] += 1
    return total
