"""Oracles that tell every story of an adaptor grammar's generative process, with no chart."""

from collections import Counter
from itertools import accumulate, groupby, pairwise
from operator import itemgetter

from reference.adaptor_grammars import pieces, rule_probability, rules_of

from gramlet.runtime.ir.tables import FORBIDDEN, REQUIRED
from gramlet.runtime.ir.tree import Tree


class Process:
    """A story's memory is the choices made so far, and the tables: (tree, customers).

    `parameters` has a discount and a concentration for each family. They may be arrays, to tell
    each story under many values at once. A `frozen` process remembers nothing new.
    """

    def __init__(self, tables, parameters=None, frozen=False):
        self.tables, self.frozen = tables, frozen
        self.parameters = parameters or [(f.discount, f.concentration) for f in tables.families]
        self._merged = {}

    def in_turn(self, symbols, parts, memory):
        """Each way in which the symbols spell the parts: its chance, the trees, and the memory."""
        if not symbols:
            yield 1.0, (), memory
            return
        for chance, tree, after in self._generate(symbols[0], parts[0], memory):
            for rest, trees, later in self.in_turn(symbols[1:], parts[1:], after):
                yield chance * rest, (tree, *trees), later

    def _generate(self, symbol, units, memory):
        if not self.frozen:
            return self._stories(symbol, units, memory)
        if (symbol, units) not in self._merged:  # all stories of one tree go on alike
            self._merged[symbol, units] = merged = Counter()
            for chance, tree, _ in self._stories(symbol, units, memory):
                merged[tree] += chance
        return [(chance, tree, memory) for tree, chance in self._merged[symbol, units].items()]

    def _stories(self, symbol, units, memory):
        family = self.tables.symbol_family[symbol]
        if family < 0:
            yield from self._expand(symbol, units, memory)
            return
        (discount, concentration), (made, seated) = self.parameters[family], memory
        here = [
            index
            for index, (tree, _) in enumerate(seated)
            if tree.symbol == self.tables.symbols[symbol]
        ]
        total = concentration + sum(seated[index][1] for index in here)
        for index in here:
            tree, customers = seated[index]
            if tree.units() == [self.tables.units[unit] for unit in units]:
                joined = (*seated[:index], (tree, customers + 1), *seated[index + 1 :])
                yield (
                    (customers - discount) / total,
                    tree,
                    memory if self.frozen else (made, joined),
                )
        opening = (concentration + discount * len(here)) / total
        for chance, tree, (made, seated) in self._expand(symbol, units, memory):
            yield opening * chance, tree, memory if self.frozen else (made, (*seated, (tree, 1)))

    def _expand(self, symbol, units, memory):
        tables, (made, seated) = self.tables, memory
        for rule in rules_of(tables, symbol):
            children = tables.children(rule)
            after = memory if self.frozen else ((*made, tables.rule_choice[rule]), seated)
            if tables.rule_spells[rule]:
                letters = tuple(tables.units[unit] for unit in children)
                stories = [(1.0, letters, after)] * (tuple(children) == units)
            else:
                splits = pieces(units, len(children))
                stories = [
                    story for parts in splits for story in self.in_turn(children, parts, after)
                ]
            for rest, below, later in stories:
                chance = rule_probability(tables, rule, Counter(made))
                yield chance * rest, Tree(tables.symbols[symbol], below), later


def strings_of(utterances):
    return [tuple(utterances.units[a:b].tolist()) for a, b in pairwise(utterances.offsets)]


def joint(tables, utterances, segments, parameters=None):
    """The probability of the utterances with each segmentation that obeys their known cuts."""
    found, strings = Counter(), strings_of(utterances)
    for chance, trees, _ in Process(tables, parameters).in_turn(
        utterances.roots.tolist(), strings, ((), ())
    ):
        found[sum((cuts_of(tables, tree, segments) for tree in trees), ())] += chance
    return {cuts: chance for cuts, chance in found.items() if obeys(utterances, cuts)}


def posterior(tables, utterances, segments):
    found = joint(tables, utterances, segments)
    return {cuts: chance / sum(found.values()) for cuts, chance in found.items()}


def tree_probabilities(tables, state, string):
    """Each tree of one more string, under the counts of `state`: the sum over its stories."""
    made, seated, parameters = (), (), None
    if state is not None:
        made = tuple(tables.rule_choice[state.items[state.items >= 0]])
        customers = Counter(~state.items[state.items < 0])
        seated = tuple((_label(tables, state, node), count) for node, count in customers.items())
        parameters = list(zip(state.discounts, state.concentrations, strict=True))
    found = Counter()
    for chance, (tree,), _ in Process(tables, parameters, frozen=True).in_turn(
        [0], [tuple(string)], (made, seated)
    ):
        found[tree] += chance
    return found


def _label(tables, state, node):
    items = list(state.items[state.item_offsets[node] : state.item_offsets[node + 1]])

    def child(symbol):
        return (
            _label(tables, state, ~items.pop(0))
            if tables.symbol_family[symbol] >= 0
            else expand(symbol)
        )

    def expand(symbol):
        rule, *others = rules_of(tables, symbol)
        if others or tables.rule_spells[rule]:
            rule = items.pop(0)
        below = tables.units.__getitem__ if tables.rule_spells[rule] else child
        return Tree(tables.symbols[symbol], tuple(map(below, tables.children(rule))))

    return expand(state.node_symbol[node])


def cuts_of(tables, tree, segments):
    """Per unit, whether it is the first, or an outermost segment starts or has ended there."""
    names = {tables.symbols[symbol] for symbol in segments}
    spans = {(start, end) for symbol, start, end in tree.spans() if symbol in names}
    ends = {end for span in spans for end in span if not any(a < end < b for a, b in spans)}
    return tuple(position in {0, *ends} for position in range(len(tree.units())))


def obeys(utterances, cuts):
    """Whether cuts, a flag for each unit, agree with what is known of the text as it is output."""
    known = utterances.known
    for start, end in pairwise(utterances.offsets.tolist()) if known else ():
        wide = [unit not in known.marks for unit in utterances.units[start:end]]
        for before, place in groupby(enumerate([0, *accumulate(wide)][:-1], start), itemgetter(1)):
            gaps = [gap for gap, _ in place]
            asked, is_cut = set(known.gaps[gaps]), any(cuts[gap] for gap in gaps)
            wanted = True if REQUIRED in asked else False if FORBIDDEN in asked else is_cut
            if 0 < before < sum(wide) and is_cut != wanted:
                return False
    return True
