"""Writes the weights of morphemes into the engine's chart, and reads the winner out of it."""

from typing import NamedTuple

from gramlet.runtime.engine.chart import Chart, best_edge, cell, erase, index_of, lay_out
from gramlet.runtime.engine.inside import fill
from gramlet.runtime.engine.native.buffers import Buffer, Record, record
from gramlet.runtime.engine.native.jit import entry, inline, kernel
from gramlet.runtime.engine.native.lanes import MAXIMUM, SUM
from gramlet.runtime.engine.planning.hypergraph import Hypergraph
from gramlet.runtime.engine.planning.slots import BRANCHING, NONE
from gramlet.runtime.engine.stack import pop_span, push_children, push_span
from gramlet.runtime.learners.ccg.weighing.trie import Trie, arc_from, has_room, morpheme_of

WORD = record(first="i8", length="i8", plan="i8", first_key="i8")
MORPH = record(key="i4", start="i4", end="i4", morpheme="i4", likelihood="f8")
WINNER = record(weight="f8", morphs="i8", tied="?")


class Workbench(NamedTuple):
    """Words, and the morphemes that they may be made of.

    A morpheme is a key (a sign or a category) and a form. Its number is that of the form's last
    prefix in the key's trie.
    """

    graph: Hypergraph
    chart: Chart
    key_numbers: Buffer  # per symbol: the index of its key among a word's keys
    words: Buffer
    text: Buffer
    cuttable: Buffer  # per letter: a morph may end after it
    keys: Buffer
    unseen: Buffer  # per key: the weight of a form that it does not have yet
    trie: Trie
    stack: Buffer
    morphs: Buffer  # per letter: the winner of a word fills the word's first ones
    winners: Buffer  # per word


@inline
def key_of(bench: Workbench, word: Record, slot: int) -> int:
    return bench.keys[word.first_key + bench.key_numbers[bench.graph.slots[slot].symbol]]


@kernel
def write_morphemes(bench: Workbench, word: Record, as_ones: bool, without: int) -> None:
    """Write each span's weight as a morpheme into its cell; `as_ones` writes 1 instead, to count
    parses. The morpheme `without` is left out."""
    graph, chart = bench.graph, bench.chart
    plan = graph.symbols[word.plan]
    erase(chart)
    for step in range(plan.first_step, plan.end_step):
        slot = graph.steps[step].slot
        if graph.slots[slot].kind == BRANCHING:
            continue
        key = key_of(bench, word, slot)
        for start in range(word.length):
            if start and not bench.cuttable[word.first + start - 1]:
                continue
            morpheme = ~key
            for last in range(word.first + start, word.first + word.length):
                if morpheme:
                    morpheme = arc_from(bench.trie, morpheme, bench.text[last]).prefix
                weight = bench.trie.weights[morpheme] or bench.unseen[key]
                if weight and bench.cuttable[last] and morpheme != without:
                    end = last + 1 - word.first
                    chart.cells[index_of(chart, slot, start, end)] = 1.0 if as_ones else weight


@kernel
def total(bench: Workbench, word: Record, as_ones: bool, without: int) -> float:
    """The sum over all parses. The chart must be laid out for the word."""
    plan = bench.graph.symbols[word.plan]
    write_morphemes(bench, word, as_ones, without)
    fill(bench.graph, bench.chart, plan, SUM)
    return cell(bench.chart, plan.body, 0, word.length)


@kernel
def find_winner(bench: Workbench, number: int) -> None:
    """Fill in the word's winner and morphs. The chart must be laid out for the word."""
    word, winner = bench.words[number], bench.winners[number]
    plan = bench.graph.symbols[word.plan]
    write_morphemes(bench, word, False, NONE)
    fill(bench.graph, bench.chart, plan, MAXIMUM)
    winner.weight = cell(bench.chart, plan.body, 0, word.length)
    winner.morphs, winner.tied = 0, False
    graph, stack = bench.graph, bench.stack
    depth = push_span(stack, 0, plan.body, 0, word.length) if winner.weight else 0
    while depth:
        depth, slot, start, end = pop_span(stack, depth)
        if graph.slots[slot].kind == BRANCHING:
            edge, middle, tied = best_edge(graph, bench.chart, slot, start, end)
            depth = push_children(stack, depth, graph.edges[edge], start, middle, end)
            winner.tied |= tied
        else:
            morph = bench.morphs[word.first + winner.morphs]
            morph.key, morph.start, morph.end = key_of(bench, word, slot), start, end
            winner.morphs += 1


@kernel
def is_ready(bench: Workbench, word: Record) -> bool:
    """Lay the chart out. False if it, or the trie, must grow first."""
    plan = bench.graph.symbols[word.plan]
    fits = lay_out(bench.graph, bench.chart, plan, word.length)
    return fits and has_room(bench.trie, word.length)


@entry
def weigh_words(bench: Workbench, first: int, viterbi: bool) -> int:
    """Find each word's winner if `viterbi`, or else its total.

    Returns the word at which room ran out, or their number.
    """
    for number in range(first, bench.words.size):
        word = bench.words[number]
        if not is_ready(bench, word):
            return number
        if viterbi:
            find_winner(bench, number)
        else:
            bench.winners[number].weight = total(bench, word, False, NONE)
    return bench.words.size


@entry
def revise_beliefs(bench: Workbench, first: int, order: Buffer, rate: float) -> int:
    """Step 3 of Çöltekin and Bozşahin's Algorithm 1, for the words of `order` from `first` on."""
    for position in range(first, order.size):
        word, winner = bench.words[order[position]], bench.winners[order[position]]
        if not is_ready(bench, word):
            return position
        find_winner(bench, order[position])
        if winner.morphs and not winner.tied:
            _reward(bench, word, winner.morphs, rate)
    return order.size


@kernel
def _reward(bench: Workbench, word: Record, morphs: int, rate: float) -> None:
    """Equation 6, once for each morpheme of the winner."""
    parses = 0.0
    for index in range(word.first, word.first + morphs):
        morph = bench.morphs[index]
        start, end = word.first + morph.start, word.first + morph.end
        morpheme = morpheme_of(bench.trie, morph.key, bench.text, start, end)
        if morpheme != morph.morpheme:  # else keep the likelihood: weights do not affect it
            parses = parses or total(bench, word, True, NONE)
            morph.morpheme, morph.likelihood = (
                morpheme,
                1 - total(bench, word, True, morpheme) / parses,
            )
        earliest = word.first
        while bench.morphs[earliest].morpheme != morpheme:
            earliest += 1
        if earliest == index:
            prior = bench.trie.weights[morpheme] or bench.unseen[morph.key]
            bench.trie.weights[morpheme] = prior + rate * prior * morph.likelihood * (1 - prior)
