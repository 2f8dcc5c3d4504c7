"""An invented language of sentences, in any basic word order. Each is heard in a scene, where
other things happen too, so its meaning is one of several candidates."""

import random
from typing import NamedTuple

ORDERS = ("svo", "sov", "vso", "vos", "ovs", "osv")

NOUNS = ["fox", "owl", "hen", "goat", "mole", "crab", "wasp", "toad", "lynx", "eel", "moth", "yak"]
ADJECTIVES = ["old", "shy", "wet"]
INTRANSITIVES = ["sleep", "jump", "sing", "fall"]
TRANSITIVES = ["see", "chase", "feed", "bite", "wash", "follow"]

# An inventory as a linguist would write it: characters are its units, and nothing is silent.
CLAUSES = r"""
atom S : t
atom NP : e
start S
type noun = NP : c
type before = NP/NP : \x. f(x)
type after = NP\NP : \x. f(x)
type sv = S\NP : \x. f(x)
type vs = S/NP : \x. f(x)
type svo = (S\NP)/NP : \o s. f(s, o)
type ovs = (S/NP)\NP : \o s. f(s, o)
type sov = (S\NP)\NP : \o s. f(s, o)
type osv = (S\NP)\NP : \s o. f(s, o)
type vso = (S/NP)/NP : \s o. f(s, o)
type vos = (S/NP)/NP : \o s. f(s, o)
"""

_SLASHES = {"svo": "\\/", "ovs": "/\\", "sov": "\\\\", "osv": "\\\\", "vso": "//", "vos": "//"}


class Phrase(NamedTuple):
    words: str
    lf: str


class Language:
    def __init__(self, order, seed):
        self.order, self._random = order, random.Random(seed)
        constants = NOUNS + ADJECTIVES + INTRANSITIVES + TRANSITIVES
        syllables = [consonant + vowel for consonant in "ptkmnslr" for vowel in "aiu"]
        words = [first + second for first in syllables for second in syllables]
        self.words = dict(zip(constants, self._random.sample(words, len(constants)), strict=True))
        self._verb_first = order.index("v") < order.index("s")
        self._adjective_first = order.index("o") < order.index("v")

    def rows(self, count, candidates=3):
        """All candidates are about the same four animals, which makes them hard to tell apart."""
        rows = []
        for _ in range(count):
            present = []
            while len(present) < 4:
                present = list(dict.fromkeys([*present, self._zipfian(NOUNS)]))
            events = {}
            while len(events) < candidates:
                words, lf = self._clause(present)
                events[lf] = words
            said = self._random.choice(list(events))
            rows.append((events[said], " | ".join(events)))
        return rows

    def lexicon(self, *, features):
        """As (form, category, lf): for sentence-grammar with `features`, else for CLAUSES."""
        items = set()
        for constant, word in self.words.items():
            argument = "N" if features else "NP"
            phrase, clause = (f"N[{constant}]",) * 2 if features else ("NP", "S")
            if constant in NOUNS:
                items.add((word, phrase, constant))
            elif constant in TRANSITIVES:
                inner, outer = _SLASHES[self.order]
                lf = "x, y" if self.order in ("osv", "vso") else "y, x"
                category = f"({clause}{inner}{argument}){outer}{argument}"
                items.add((word, category, f"\\x y. {constant}({lf})"))
            else:
                is_adjective = constant in ADJECTIVES
                is_first = self._adjective_first if is_adjective else self._verb_first
                result, slash = phrase if is_adjective else clause, "/" if is_first else "\\"
                items.add((word, f"{result}{slash}{argument}", f"\\x. {constant}(x)"))
        return items

    def _clause(self, present):
        subject, thing = map(self._noun_phrase, self._random.sample(present, 2))
        if self._random.random() < 0.3:
            return self._applied(self._zipfian(INTRANSITIVES), subject, self._verb_first)
        verb = self._zipfian(TRANSITIVES)
        parts = {"s": subject.words, "v": self.words[verb], "o": thing.words}
        return Phrase(" ".join(map(parts.get, self.order)), f"{verb}({subject.lf}, {thing.lf})")

    def _noun_phrase(self, noun):
        bare = Phrase(self.words[noun], noun)
        if self._random.random() < 0.75:
            return bare
        return self._applied(self._zipfian(ADJECTIVES), bare, self._adjective_first)

    def _applied(self, constant, phrase, is_first):
        words = [self.words[constant], phrase.words]
        return Phrase(" ".join(words if is_first else words[::-1]), f"{constant}({phrase.lf})")

    def _zipfian(self, constants):
        return self._random.choices(constants, [1 / n for n in range(1, len(constants) + 1)])[0]


def f_score(found, gold):
    return 2 * len(set(found) & gold) / (len(found) + len(gold))
