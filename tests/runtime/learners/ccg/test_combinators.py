from functools import cache
from random import Random

import pytest
from nltk.ccg import chart
from reference import nltk_ccg

import gramlet
from gramlet import GramletError, ccg
from gramlet.runtime.data.examples import text_of
from gramlet.runtime.data.pairs import read_pairs
from gramlet.runtime.ir.categories import Atom, Functor, spine_of
from gramlet.runtime.ir.terms import parse_term
from gramlet.runtime.learners.ccg.lexicons.recognition import Recognizer
from gramlet.runtime.learners.ccg.signs import forest
from gramlet.runtime.learners.ccg.signs.graph import SignGraph
from gramlet.runtime.learners.ccg.training import Training

ENGLISH = r"""
atom S : t
atom NP : e
atom N : e -> t
start S
for name in [she, he, john, mary] { entry name = NP : <name> }
entry "dog" = N : dog
entry "the" = NP/N : \n. the(n)
entry "sleeps" = S\NP : \x. sleep(x)
entry "sees" = (S\NP)/NP : \y x. see(x, y)
entry "likes" = (S\NP)/NP : \y x. like(x, y)
entry "thinks" = (S\NP)/S : \s x. think(x, s)
entry "often" = (S\NP)\(S\NP) : \p x. often(p(x))
entry "that" = (N\N)/(S/NP) : \p n x. both(n(x), p(x))
"""
AND = r'entry "and" = (X\X)/X : \p q. and(q, p)' + "\n"
RAISING = "combinators >B, <B, >T NP, <T NP\n"


@cache
def english(more):
    return ccg.known(ENGLISH + more)


def meanings(more, sentence):
    return [reading.lf for reading in english(more).parse(sentence)]


def random_case(random):
    """An inventory and a sentence: the leaves of a derivation, perhaps scrambled or ambiguous."""
    atoms = [Atom("S"), Atom("A"), Atom("B")]

    def category():
        if random.random() < 0.75:
            return random.choice(atoms)
        return Functor(random.choice(atoms), random.choice("/\\"), random.choice(atoms))

    def leaves(whole, size):
        if size == 1:
            return [whole]
        slash, given, share = random.choice("/\\"), category(), random.randrange(1, size)
        functor = Functor(whole, slash, given)
        if isinstance(whole, Functor) and random.random() < 0.5:
            functor, given = functor._replace(result=whole.result), whole._replace(result=given)
        parts = leaves(functor, share), leaves(given, size - share)
        return parts[0] + parts[1] if slash == "/" else parts[1] + parts[0]

    words = dict(zip("abcde", leaves(atoms[0], random.randint(2, 5)), strict=False))
    entries = {*words.items(), *((word, category()) for word in words if random.random() < 0.3)}
    lines = [f"atom {atom} : e" for atom in atoms]
    for number, (word, kind) in enumerate(sorted(entries, key=str)):
        names = [f"x{n}" for n in range(len(spine_of(kind)) - 1)]
        term = f"\\{' '.join(names)}. con{number}({', '.join(names)})" if names else f"con{number}"
        lines.append(f'entry "{word}" = {kind} : {term}')
    rules = [">B", "<B", ">Bx", "<Bx", ">T A", "<T A", ">T B", "<T S"]
    if rules := [rule for rule in rules if random.random() < 0.6]:
        lines.append(f"combinators {', '.join(rules)}")
    sentence = list(words)
    if random.random() < 0.4:
        place = random.randrange(len(sentence) - 1)
        sentence[place : place + 2] = sentence[place + 1], sentence[place]
    return gramlet.compile("\n".join(lines)), " ".join(sentence)


def check_against_nltk(seed):
    """Returns how many derivations NLTK has, and how many meanings."""
    inventory, sentence = random_case(Random(seed))
    derived = nltk_ccg.meanings(nltk_ccg.parser_of(inventory), sentence)
    grammar = ccg.known(inventory)
    found = sorted(reading.lf for reading in grammar.parse(sentence))
    assert found == sorted(set(derived)), (seed, inventory.rules_text(), sentence)
    # The chart itself must count each once, also when it is given the meaning.
    recognizer = Recognizer(grammar.lexicon, inventory.start, inventory.combinators)
    assert recognizer.count([text_of(sentence)]) == len(found), (seed, "spurious")
    if found:
        training = Training(SignGraph(inventory), read_pairs([(sentence, lf) for lf in found]))
        assert set(training.weigher(unseen=0.0).totals()) == {1}, (seed, "given the meaning")
        assert sentence in [form.form for form in grammar.generate(found[0])], seed
    return len(derived), len(found)


def test_random_lexicons_give_nltks_meanings_once_each():
    counts = [check_against_nltk(seed) for seed in range(100)]
    assert sum(derivations > found for derivations, found in counts) > 20
    assert {0, 1, 2} <= {found for _, found in counts}


@pytest.mark.parametrize(
    "sentence",
    [
        "she sees and he likes john",
        "she thinks he sees john often",
        "the dog that she thinks he likes sleeps",
        "she sees john and he sleeps often",
        "sees she john",
    ],
)
def test_english_has_the_meanings_of_nltks_own_rules(sentence):
    """NLTK does not pass arguments on through a variable, so it gets an `and` for each category."""
    conjunctions = r"""
        entry "and" = (S\S)/S : \p q. and(q, p)
        entry "and" = ((S/NP)\(S/NP))/(S/NP) : \p q x. and(q(x), p(x))
    """
    rules = chart.ApplicationRuleSet + chart.TypeRaiseRuleSet + [nltk_ccg.COMPOSITIONS[">B"]]
    parser = nltk_ccg.parser_of(gramlet.compile(ENGLISH + conjunctions), rules)
    found = meanings(AND + "combinators >B, >T NP, <T NP", sentence)
    assert sorted(found) == sorted(set(nltk_ccg.meanings(parser, sentence)))


def test_application_alone_is_the_default():
    assert meanings(AND, "she sees and he likes john") == []
    assert meanings(AND, "she sees and likes john") == ["and(see(she, john), like(she, john))"]


def test_raising_and_composition_are_drawn():
    [reading] = english(AND + RAISING).parse("she sees and he likes john")
    assert reading.lf == "and(see(she, john), like(he, john))"
    lines = str(reading).splitlines()
    assert (lines[3].count("->T"), lines[5].count("->B")) == (2, 2)
    assert lines[4].split() == [
        r"S/(S\NP)",
        r":",
        r"\x.",
        r"x(she)",
        r"S/(S\NP)",
        r":",
        r"\x.",
        r"x(he)",
    ]
    assert reading.to_data()["parts"][0]["parts"][0]["rule"] == ">B"
    assert "&gt;T" in reading._repr_html_()


def test_argument_clusters_coordinate():
    gives = r'entry "gives" = ((S\NP)/NP)/NP : \z y x. give(x, y, z)' + "\n"
    found = meanings(AND + RAISING + gives, "she gives john the dog and mary he")
    assert "and(give(she, the(dog), john), give(she, he, mary))" in found
    assert len(found) == len(set(found))


def test_crossed_composition_must_be_declared():
    assert meanings(RAISING, "she sees often john") == []
    assert meanings("combinators <Bx", "she sees often john") == ["often(see(she, john))"]


AGREEMENT = r"""
entry "this" = NP[sg,c]/N[sg,c] : \n. this(n)
entry "some" = NP[n]/N[n] : \n. some(n)
entry "cat" = N[sg] : cat
entry "cats" = N[pl] : cats
entry "sheep" = N[?n] : sheep
entry "they" = NP[pl,nom] : they
entry "them" = NP[pl,acc] : they
entry "purr" = S\NP[pl] : \x. purr(x)
entry "purrs" = S\NP[sg] : \x. purr(x)
entry "left" = S\NP[nom] : \x. leave(x)
"""


@pytest.mark.parametrize("rules", ["", RAISING])
def test_features_agree(rules):
    good = "some cats purr,some cat purrs,some sheep purr,some sheep purrs,this sheep purrs"
    for sentence in f"{good},they purr,they left,some cats sleeps".split(","):
        assert len(meanings(AGREEMENT + rules, sentence)) == 1, sentence
    for sentence in "some cat purr", "this cats purr", "this sheep purr", "them left", "john purrs":
        assert meanings(AGREEMENT + rules, sentence) == [], sentence


def test_inner_lambdas_in_entries_and_in_examples():
    every = r'entry "every" = (T/(T\NP))/N : \n p. all(\x. if(n(x), p(x)))' + "\n"
    lf = r"all(\x. if(dog(x), see(x, john)))"
    assert meanings(every, "every dog sees john") == [lf]
    assert [form.form for form in english(every).generate(lf)] == ["every dog sees john"]
    assert ccg.derives(ENGLISH + every, "every dog sees john", r"all(\y. if(dog(y), see(y)(john)))")
    assert not ccg.derives(ENGLISH + every, "every dog sees john", lf.replace("x, john", "john, x"))


def test_a_needless_lambda_goes_even_around_another():
    term = parse_term(r"f(\x. g(\y. h(y, y), x))").normal()
    assert str(term) == r"f(g(\x. h(x, x)))"


def test_an_unused_argument():
    rains = 'entry "it" = NP[it] : it\nentry "rains" = S\\NP[it] : \\_. rain\n'
    assert meanings(rains, "she thinks it rains") == ["think(she, rain)"]
    assert [form.form for form in english(rains).generate("rain")] == ["it rains"]
    assert ccg.derives(ENGLISH + rains, "it rains", "rain")
    assert not ccg.derives(ENGLISH + rains, "he rains", "rain")


def test_endless_categories_end(monkeypatch):
    grow = r'entry "with" = (X/NP)/X : \p y. with(y, p)' + "\n"
    assert meanings(grow, "with she sleeps john") == ["with(john, sleep(she))"]
    monkeypatch.setattr(forest, "MOST_COMBINED", 100)
    with pytest.raises(GramletError, match="more than 100 categories"):
        meanings(grow + grow.replace("X/NP", "X\\NP"), "she sleeps")
