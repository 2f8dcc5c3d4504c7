"""Parsing and generating with a grammar that has learned nothing yet."""

from collections.abc import Iterator

from gramlet.api.preparation import adaptor_grammar
from gramlet.runtime.data.corpus import Corpus, Cutting, encode
from gramlet.runtime.data.sources import one_line
from gramlet.runtime.files.text import Location
from gramlet.runtime.ir.binding import bind
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.grounding import kind_of, own_alphabet
from gramlet.runtime.ir.tree import Tree
from gramlet.runtime.learners.adaptor.applying import Applier, Parse, class_units
from gramlet.runtime.learners.adaptor.generation import LONGEST, Generator
from gramlet.runtime.learners.adaptor.writing import written


def parse(
    grammar: Grammar | Location, text: str, n: int = 1, *, sample: bool = False, seed: int = 0
) -> list[Parse]:
    """The `n` most probable trees of a string, or `n` random ones. None if it has no tree."""
    grammar = adaptor_grammar(grammar)
    cutting = Cutting(kind_of(grammar), grammar.marks, grammar.edges)
    corpus = encode("the input", [(1, [one_line(text, 1)])], cutting)
    return unlearned(grammar, corpus).parses(corpus.line(0), n, seed if sample else None)


def generate(
    grammar: Grammar | Location, n: int = 10, *, seed: int = 0, longest: int = LONGEST
) -> list[str]:
    """Random strings of at most `longest` units. An open `any` draws from a to z."""
    grammar = adaptor_grammar(grammar)
    trees = random_trees(grammar, n, seed=seed, longest=longest)
    return [written(tree, grammar, kind_of(grammar)) for tree in trees]


def random_trees(grammar: Grammar, n: int, *, seed: int, longest: int) -> Iterator[Tree]:
    generator = Generator(bind(grammar, own_alphabet(grammar), kind_of(grammar)), None, seed)
    return (generator.tree(longest=longest) for _ in range(n))


def unlearned(grammar: Grammar, corpus: Corpus) -> Applier:
    """A class holds the units that it lists. An open `any` also holds those of `corpus`."""
    kind = corpus.cutting.kind
    alphabet = dict.fromkeys([*corpus.alphabet, *class_units(grammar, kind)])
    return Applier(grammar, bind(grammar, list(alphabet), kind), corpus, [None])
