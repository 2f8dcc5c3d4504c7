"""Writes the weights of lexical items into the engine's chart, and reads the winner out of it."""

from typing import NamedTuple

from gramlet.runtime.engine.agenda import pop, push, push_children
from gramlet.runtime.engine.chart import Chart, cell, erase, index_of, lay_out, split_weight, splits
from gramlet.runtime.engine.filling import fill
from gramlet.runtime.engine.native.buffers import Buffer, Record, record
from gramlet.runtime.engine.native.jit import entry, inline, kernel
from gramlet.runtime.engine.planning.program import Program
from gramlet.runtime.engine.planning.slots import BRANCHING, NONE
from gramlet.runtime.learners.ccg.weighing.trie import Trie, edge_from, has_room, item_of

WORD = record(first="i8", length="i8", plan="i8", first_key="i8")
MORPH = record(key="i4", start="i4", end="i4", item="i4", likelihood="f8")
OUTCOME = record(weight="f8", morphs="i8", tied="?")

TIE = 1e-12  # parses whose weights differ by less, relatively, are equally good


class Scales(NamedTuple):
    """Words, and the items that they may be made of.

    An item is a key (a sign or a category) and a form. Its number is that of the form's last
    prefix in the key's trie.
    """

    program: Program
    chart: Chart
    places: Buffer  # per symbol: where a word's keys have the one for this symbol
    words: Buffer
    text: Buffer
    cuttable: Buffer  # per letter: a morph may end after it
    keys: Buffer
    unseen: Buffer  # per key: the weight of a form that it does not have yet
    trie: Trie
    agenda: Buffer
    morphs: Buffer  # per letter: the winner of a word fills the word's first ones
    outcomes: Buffer  # per word


@inline
def key_of(scales: Scales, word: Record, slot: int) -> int:
    return scales.keys[word.first_key + scales.places[scales.program.slots[slot].symbol]]


@kernel
def write_items(scales: Scales, word: Record, as_ones: bool, without: int) -> None:
    """Give every span its weight as an item, or 1 if it has any; and the item `without` none."""
    program, chart = scales.program, scales.chart
    plan = program.symbols[word.plan]
    erase(chart)
    for step in range(plan.first_step, plan.end_step):
        slot = program.steps[step].slot
        if program.slots[slot].kind == BRANCHING:
            continue
        key = key_of(scales, word, slot)
        for start in range(word.length):
            if start and not scales.cuttable[word.first + start - 1]:
                continue
            item = ~key
            for last in range(word.first + start, word.first + word.length):
                if item:
                    item = edge_from(scales.trie, item, scales.text[last]).prefix
                weight = scales.trie.weights[item] or scales.unseen[key]
                if weight and scales.cuttable[last] and item != without:
                    end = last + 1 - word.first
                    chart.cells[index_of(chart, slot, start, end)] = 1.0 if as_ones else weight


@kernel
def total(scales: Scales, word: Record, as_ones: bool, without: int) -> float:
    """The sum over all parses. The chart must be laid out for the word."""
    plan = scales.program.symbols[word.plan]
    write_items(scales, word, as_ones, without)
    fill(scales.program, scales.chart, plan, None)
    return cell(scales.chart, plan.body, 0, word.length)


@kernel
def find_winner(scales: Scales, number: int) -> None:
    """Fill in the word's outcome and morphs. The chart must be laid out for the word."""
    word, outcome = scales.words[number], scales.outcomes[number]
    plan = scales.program.symbols[word.plan]
    write_items(scales, word, False, NONE)
    fill(scales.program, scales.chart, plan, True)
    outcome.weight = cell(scales.chart, plan.body, 0, word.length)
    outcome.morphs, outcome.tied = 0, False
    size = push(scales.agenda, 0, plan.body, 0, word.length) if outcome.weight else 0
    while size:
        size, slot, start, end = pop(scales.agenda, size)
        if scales.program.slots[slot].kind == BRANCHING:
            size = _open(scales, outcome, size, slot, start, end)
        else:
            morph = scales.morphs[word.first + outcome.morphs]
            morph.key, morph.start, morph.end = key_of(scales, word, slot), start, end
            outcome.morphs += 1


@kernel
def _open(scales: Scales, outcome: Record, size: int, slot: int, start: int, end: int) -> int:
    """Push the parts of a span's best analysis. A second best one, anywhere, ties the winner."""
    chart, before = scales.chart, size
    least = cell(chart, slot, start, end) * (1 - TIE)
    for number in range(scales.program.slots[slot].first_term, scales.program.slots[slot].end_term):
        term = scales.program.terms[number]
        for middle in splits(chart, term, start, end):
            if not split_weight(chart, term, start, middle, end) >= least:
                continue
            if size > before:
                outcome.tied = True
                continue
            size = push_children(scales.agenda, size, term, start, middle, end)
    return size


@kernel
def is_ready(scales: Scales, word: Record) -> bool:
    """Lay the chart out. False if it, or the trie, must grow first."""
    plan = scales.program.symbols[word.plan]
    fits = lay_out(scales.program, scales.chart, plan, word.length)
    return fits and has_room(scales.trie, word.length)


@entry
def weigh_words(scales: Scales, first: int, best: bool) -> int:
    """Each word's winner, or its total. Returns the word at which room ran out, or their number."""
    for number in range(first, scales.words.size):
        word = scales.words[number]
        if not is_ready(scales, word):
            return number
        if best:
            find_winner(scales, number)
        else:
            scales.outcomes[number].weight = total(scales, word, False, NONE)
    return scales.words.size


@entry
def revise_beliefs(scales: Scales, first: int, order: Buffer, rate: float) -> int:
    """Step 3 of Çöltekin and Bozşahin's Algorithm 1, for the words of `order` from `first` on."""
    for position in range(first, order.size):
        word, outcome = scales.words[order[position]], scales.outcomes[order[position]]
        if not is_ready(scales, word):
            return position
        find_winner(scales, order[position])
        if outcome.morphs and not outcome.tied:
            _reward(scales, word, outcome.morphs, rate)
    return order.size


@kernel
def _reward(scales: Scales, word: Record, morphs: int, rate: float) -> None:
    """Equation 6, once for each item of the winner."""
    parses = 0.0
    for index in range(word.first, word.first + morphs):
        morph = scales.morphs[index]
        start, end = word.first + morph.start, word.first + morph.end
        item = item_of(scales.trie, morph.key, scales.text, start, end)
        if item != morph.item:  # otherwise the last time's likelihood holds: no weight affects it
            parses = parses or total(scales, word, True, NONE)
            morph.item, morph.likelihood = item, 1 - total(scales, word, True, item) / parses
        earliest = word.first
        while scales.morphs[earliest].item != item:
            earliest += 1
        if earliest == index:
            prior = scales.trie.weights[item] or scales.unseen[morph.key]
            scales.trie.weights[item] = prior + rate * prior * morph.likelihood * (1 - prior)
