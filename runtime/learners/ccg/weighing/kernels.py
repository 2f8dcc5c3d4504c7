"""Writes the weights of morphemes into the engine's chart, and reads the winner out of it."""

from typing import NamedTuple

from gramlet.runtime.data.examples import LONGEST_WORD
from gramlet.runtime.engine.chart import Chart, best_edge, cell, erase, index_of, lay_out
from gramlet.runtime.engine.inside import fill
from gramlet.runtime.engine.native.buffers import Buffer, Record, record
from gramlet.runtime.engine.native.jit import entry, inline, kernel
from gramlet.runtime.engine.native.lanes import MAXIMUM, SUM
from gramlet.runtime.engine.planning.hypergraph import Hypergraph
from gramlet.runtime.engine.planning.slots import BRANCHING, NONE
from gramlet.runtime.engine.stack import pop_span, push_children, push_span
from gramlet.runtime.learners.ccg.weighing.trie import Trie, arc_from, extended, has_room

SILENCE, SPACE = 0, 1  # two letters: the whole form of a silent item, and one inside a form
JOINED, SPACED, WALLED = range(3)  # before a letter: nothing; a space; one that no new form spans

_FAVOUR_SILENCE = 1 + 1e-6  # breaks the tie between a new item with letters and one without

# The chart runs on the pieces of a word, which lie between the places where it may be cut.
WORD = record(
    first_cut="i8", length="i8", plan="i8", first_key="i8", first_morph="i8", most_morphs="i8"
)
SILENT_PART = record(node="i4", is_first="?")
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
    gaps: Buffer  # per letter
    cuts: Buffer  # per word, one more than its pieces: places in `text`
    silent_parts: Buffer  # per edge; its node is NONE if all parts have letters
    keys: Buffer
    unseen: Buffer  # per key: the weight of a form that it does not have yet
    trie: Trie
    stack: Buffer
    morphs: Buffer  # the winner of a word fills the word's first ones; they span pieces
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
            _write_silences(bench, word, slot, as_ones, without)
            continue
        key = key_of(bench, word, slot)
        for start in range(word.length):
            morpheme, unseen, first = ~key, bench.unseen[key], bench.cuts[word.first_cut + start]
            place = first
            for end in range(start + 1, min(word.length, start + LONGEST_WORD) + 1):
                while place < bench.cuts[word.first_cut + end]:
                    if place > first and bench.gaps[place] != JOINED:
                        morpheme = _longer(bench.trie, morpheme, SPACE)
                        unseen *= bench.gaps[place] != WALLED
                    morpheme = _longer(bench.trie, morpheme, bench.text[place])
                    place += 1
                if not (morpheme or unseen):
                    break
                weight = bench.trie.weights[morpheme] or unseen
                if weight and morpheme != without:
                    chart.cells[index_of(chart, slot, start, end)] = 1.0 if as_ones else weight


@inline
def _longer(trie: Trie, prefix: int, letter: int) -> int:
    return arc_from(trie, prefix, letter).prefix if prefix else 0


@inline
def _write_silences(bench: Workbench, word: Record, slot: int, as_ones: bool, without: int) -> None:
    """An edge weighs what its silent item does."""
    for edge in range(bench.graph.slots[slot].first_edge, bench.graph.slots[slot].end_edge):
        if bench.silent_parts[edge].node != NONE:
            key = bench.keys[word.first_key + bench.silent_parts[edge].node]
            morpheme = _longer(bench.trie, ~key, SILENCE)
            weight = bench.trie.weights[morpheme] or bench.unseen[key] * _FAVOUR_SILENCE
            weight *= morpheme != without
            bench.chart.weights[edge] = 1.0 if as_ones and weight else weight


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
        if slot >= 0 and graph.slots[slot].kind == BRANCHING:
            edge, middle, tied = best_edge(graph, bench.chart, slot, start, end)
            silent = bench.silent_parts[edge]
            if silent.node != NONE and not silent.is_first:
                depth = push_span(stack, depth, ~silent.node, end, end)
            depth = push_children(stack, depth, graph.edges[edge], start, middle, end)
            if silent.node != NONE and silent.is_first:
                depth = push_span(stack, depth, ~silent.node, start, start)
            winner.tied |= tied
        else:
            morph = bench.morphs[word.first_morph + winner.morphs]
            morph.key = (
                key_of(bench, word, slot) if slot >= 0 else bench.keys[word.first_key + ~slot]
            )
            morph.start, morph.end = start, end
            winner.morphs += 1


@kernel
def is_ready(bench: Workbench, word: Record) -> bool:
    """Lay the chart out. False if it, or the trie, must grow first."""
    plan = bench.graph.symbols[word.plan]
    fits = lay_out(bench.graph, bench.chart, plan, word.length)
    letters = bench.cuts[word.first_cut + word.length] - bench.cuts[word.first_cut]
    return fits and has_room(bench.trie, 2 * letters + word.most_morphs)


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
def _filed(bench: Workbench, word: Record, morph: Record) -> int:
    """The morph's morpheme, which is added to the trie if it is new."""
    first, end = bench.cuts[word.first_cut + morph.start], bench.cuts[word.first_cut + morph.end]
    prefix = ~morph.key if first < end else extended(bench.trie, ~morph.key, SILENCE)
    for place in range(first, end):
        if place > first and bench.gaps[place] != JOINED:
            prefix = extended(bench.trie, prefix, SPACE)
        prefix = extended(bench.trie, prefix, bench.text[place])
    return prefix


@kernel
def _reward(bench: Workbench, word: Record, morphs: int, rate: float) -> None:
    """Equation 6, once for each morpheme of the winner."""
    parses = 0.0
    for index in range(word.first_morph, word.first_morph + morphs):
        morph = bench.morphs[index]
        morpheme = _filed(bench, word, morph)
        if morpheme != morph.morpheme:  # else keep the likelihood: weights do not affect it
            parses = parses or total(bench, word, True, NONE)
            morph.morpheme, morph.likelihood = (
                morpheme,
                1 - total(bench, word, True, morpheme) / parses,
            )
        earliest = word.first_morph
        while bench.morphs[earliest].morpheme != morpheme:
            earliest += 1
        if earliest == index:
            prior = bench.trie.weights[morpheme] or bench.unseen[morph.key]
            bench.trie.weights[morpheme] = prior + rate * prior * morph.likelihood * (1 - prior)
