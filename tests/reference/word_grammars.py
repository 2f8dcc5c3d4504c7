"""CCG by brute force: every cut, every sign for every piece, every bracketing.

It shares nothing with the package. A category is a string or (result, slash, argument), and a
meaning is a string or a Python function.
"""

import math
import re
from collections import Counter
from itertools import combinations, pairwise, product

# Each type: its category's text, and from a constant its category, meaning and the meaning's text.
WORDS = [
    lambda c: ("N", c, c),
    lambda f: ((f"N[{f}]", "\\", "N"), lambda x: f"{f}({x})", f"\\x. {f}(x)"),
    lambda f: ((f"N[{f}]", "/", "N"), lambda x: f"{f}({x})", f"\\x. {f}(x)"),
]
VP = ("S", "\\", "NP")
CLAUSES = [
    lambda c: ("NP", c, c),
    lambda f: (("NP", "/", "NP"), lambda x: f"{f}({x})", f"\\x. {f}(x)"),
    lambda p: (VP, lambda x: f"{p}({x})", f"\\x. {p}(x)"),
    lambda p: ((VP, "\\", "NP"), lambda x: lambda y: f"{p}({y}, {x})", f"\\x y. {p}(y, x)"),
    lambda f: ((VP, "\\", VP), lambda p: lambda x: f"{f}({p(x)})", f"\\x y. {f}(x(y))"),
]
CLAUSES_AG = r"""
atom S : t
atom NP : e
start S
type name = NP : c
type determiner = NP/NP : \x. f(x)
type intransitive = S\NP : \x. p(x)
type transitive = (S\NP)\NP : \x y. p(y, x)
type tense = (S\NP)\(S\NP) : \p x. f(p(x))
"""


def text(category, inner=False):
    if isinstance(category, str):
        return category
    written = text(category[0], True) + category[1] + text(category[2], True)
    return f"({written})" if inner else written


def _fits(wanted, given):
    return wanted == given or (isinstance(given, str) and wanted == given.split("[")[0])


def results(signs):
    """The category and meaning of each binary tree over the signs."""
    if len(signs) == 1:
        yield signs[0][:2]
    for middle in range(1, len(signs)):
        for left, right in product(list(results(signs[:middle])), list(results(signs[middle:]))):
            for (functor, meaning), slash, argument in ((left, "/", right), (right, "\\", left)):
                if (
                    isinstance(functor, tuple)
                    and functor[1] == slash
                    and _fits(functor[2], argument[0])
                ):
                    yield functor[0], meaning(argument[1])


def parses(word, lf, types=WORDS, start="N"):
    """Each derivation, as its list of (form, category, lf)."""
    constants = re.findall(r"\w+", lf)
    signs = [make(constant) for make in types for constant in sorted(set(constants))]
    chains = []
    for chosen in product(signs, repeat=len(constants)):
        used = Counter(re.search(r"(\w+)(\(|$)", sign[2])[1] for sign in chosen)
        if used == Counter(constants):
            chains += [
                chosen for kind, meaning in results(chosen) if meaning == lf and _fits(start, kind)
            ]
    return [
        [(word[a:b], text(sign[0]), sign[2]) for (a, b), sign in zip(spans, chosen, strict=True)]
        for cuts in combinations(range(1, len(word)), len(constants) - 1)
        for spans in [list(pairwise((0, *cuts, len(word))))]
        for chosen in chains
    ]


def winners(found, weights, initial=0.1):
    scores = [math.prod(weights.get(item, initial) for item in parse) for parse in found]
    best = max(scores, default=0)
    return [
        parse for parse, score in zip(found, scores, strict=True) if score >= best * (1 - 1e-12)
    ]


def believe(examples, passes, types=WORDS, start="N"):
    """Algorithm 1."""
    weights, known = {}, {example: parses(*example, types, start) for example in set(examples)}
    for example in examples * passes:
        found = known[example]
        if len(best := winners(found, weights)) == 1:
            for item in set(best[0]):
                likelihood = sum(item in parse for parse in found) / len(found)
                prior = weights.get(item, 0.1)
                weights[item] = prior + 0.01 * prior * likelihood * (1 - prior)
    return weights


def readings(word, lexicon, start="N"):
    """The (morphs, lf, weight) of each derivation. `lexicon` lists (form, sign, weight)."""

    def spellings(rest):
        if not rest:
            yield []
        for entry in lexicon:
            if rest.startswith(entry[0]):
                yield from ([entry, *more] for more in spellings(rest[len(entry[0]) :]))

    return [
        ([form for form, _, _ in entries], meaning, math.prod(weight for _, _, weight in entries))
        for entries in spellings(word)
        for category, meaning in results([sign for _, sign, _ in entries])
        if _fits(start, category)
    ]
