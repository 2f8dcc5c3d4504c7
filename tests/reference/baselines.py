"""The baselines, written the slow and obvious way. A line is a list of units, and output is a
list of words for each line."""

import math
import random
from collections import Counter
from itertools import pairwise

PAUSE = None


def words_of(line, is_cut):
    """`is_cut(place)` says whether a word starts at `line[place]`."""
    places = [0, *filter(is_cut, range(1, len(line))), len(line)]
    return ["".join(line[start:end]) for start, end in pairwise(places)]


def chance(lines, rate, seed):
    draw, found = random.Random(seed).random, []
    for line in lines:
        after = [draw() < rate for _ in line]
        found.append(words_of(line, lambda place, after=after: after[place - 1]))
    return found


def transitions(lines, measure, cutoff, new=None):
    heard = [unit for line in lines for unit in (PAUSE, *line)][1:]
    units, strengths = Counter(heard), {}
    for (x, y), count in Counter(pairwise(heard)).items():
        strengths[x, y] = {
            "forward": count / units[x],
            "backward": count / units[y],
            "mutual": math.log2(count / (units[x] * units[y])),
        }[measure]
    mean = math.fsum(strengths.values()) / max(len(strengths), 1)

    def cut(number, line):
        lowest = -math.inf if measure == "mutual" else 0
        bonds = [strengths.get(pair, lowest) for pair in pairwise([PAUSE, *line, PAUSE])]
        if cutoff == "absolute":
            return words_of(line, lambda place: bonds[place] <= mean)
        if new is None and number == 0:
            bonds[0] = -math.inf
        if new is None and number == len(lines) - 1:
            bonds[-1] = -math.inf
        return words_of(line, lambda place: bonds[place - 1] > bonds[place] < bonds[place + 1])

    return [cut(*each) for each in enumerate(new or lines)]


def diphones(lines, taught, variant, rate):
    """`taught` has, for each utterance, its words as tuples of units."""
    spoken = [[unit for word in words for unit in word] for words in taught]
    pairs = Counter(pair for line in spoken for pair in pairwise(line))
    across = Counter((one[-1], other[0]) for words in taught for one, other in pairwise(words))
    pieces = spoken if variant == "phrasal" else {word for words in taught for word in words}
    begins, ends = (Counter(piece[side] for piece in pieces) for side in (0, -1))
    if rate is None:
        rate = across.total() / pairs.total()

    def chance_of(x, y):
        if (x, y) not in pairs:
            return 1
        if variant == "gold":
            return across[x, y] / pairs[x, y]
        edges = ends[x] / len(pieces) * rate * (begins[y] / len(pieces))
        return edges / (pairs[x, y] / pairs.total())

    return [
        words_of(line, lambda place, line=line: chance_of(*line[place - 1 : place + 1]) > 0.5)
        for line in lines
    ]


class Puddle:
    def __init__(self, window, by_frequency):
        self.window, self.by_frequency = window, by_frequency
        self.words, self.begins, self.ends = Counter(), set(), set()

    def hear(self, line, learning=True):
        if not line:
            return []
        first, last = next(self.matches(line), (0, len(line)))
        spans = [(0, first)] * (first > 0) + [(first, last)]
        for start, end in spans * learning:
            self.words["".join(line[start:end])] += 1
            if end - start > 1:
                self.begins.add("".join(line[start : start + self.window]))
                self.ends.add("".join(line[end - self.window : end]))
        return ["".join(line[start:end]) for start, end in spans] + self.hear(line[last:], learning)

    def matches(self, line):
        for first in range(len(line)):
            counts = {
                n: self.words["".join(line[first:n])] for n in range(first + 1, len(line) + 1)
            }
            lasts = [last for last, count in counts.items() if count]
            while lasts:
                last = max(lasts[::-1], key=counts.get) if self.by_frequency else lasts[0]
                before, after = line[first - self.window : first], line[last : last + self.window]
                if (first == 0 or "".join(before) in self.ends) and "".join(after) in self.begins:
                    yield first, last
                lasts = [later for later in lasts if later > last]


def puddle(lines, window, by_frequency, rotations):
    blocks, found = min(rotations, len(lines)), []
    for first, end in pairwise([*(len(lines) // blocks * n for n in range(blocks)), len(lines)]):
        listener = Puddle(window, by_frequency)
        found += [listener.hear(line) for line in lines[end:] + lines[:end]][first - end :]
    return found
