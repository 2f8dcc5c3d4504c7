import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
from reference import languages
from reference.word_grammars import CLAUSES_AG

import gramlet
from gramlet import ccg
from gramlet.runtime.data.catalogue import locate
from gramlet.runtime.data.examples import Examples
from gramlet.runtime.data.pairs import read_pairs
from gramlet.runtime.engine.chain import Chain
from gramlet.runtime.learners.ccg.sampling.corpus import SignCorpus, parse_of
from gramlet.runtime.learners.ccg.sampling.shifts import shifted
from gramlet.runtime.learners.ccg.signs.graph import SignGraph
from gramlet.runtime.learners.ccg.training import Training
from gramlet.runtime.learners.ccg.units import limit_cuts

compiled = cache(gramlet.compile)
QUICK = {"sweeps": 20, "chains": 1}


@cache
def sample_rows():
    return list(Examples.read(locate("turkish-sample")).cells())[:600]


def test_the_turkish_sample():
    scores = ccg.fit("turkish-nouns", "turkish-sample", chains=2).scores
    assert scores["lexicon"].f > 0.95
    assert scores["word"].f > 0.93


@pytest.mark.parametrize(("table", "least"), [("ud", 0.97), ("childes", 0.95)])
def test_real_turkish_with_one_chain(corpora, table, least):
    scores = ccg.fit("turkish-nouns", corpora / f"turkish/nouns-{table}.tsv", chains=1).scores
    assert scores["lexicon"].f >= least
    assert scores["word"].f >= 0.93


@pytest.mark.parametrize("language", [languages.harmonic, languages.prefixing])
def test_it_does_not_lose_to_belief_where_stems_are_rare(language):
    rows = language(1500, seed=5)
    sampled = ccg.fit(compiled("word-grammar"), rows, chains=1).scores["lexicon"].f
    assert sampled >= ccg.fit(compiled("word-grammar"), rows, learner="belief").scores["lexicon"].f
    assert sampled > 0.95


def test_a_language_without_bare_stems():
    rows = [row for row in languages.harmonic(1500, seed=6) if "(" in row[1]]
    assert len(ccg.fit(compiled("word-grammar"), rows, learner="belief").lexicon) == 0
    assert ccg.fit(compiled("word-grammar"), rows, chains=1).scores["lexicon"].f > 0.9


@pytest.mark.parametrize("learner", ["gold", "belief", "sampler"])
def test_prefixes_are_learned_as_prefixes(learner):
    model = ccg.fit(compiled("word-grammar"), languages.prefixing(600, seed=7), learner=learner)
    assert ("vi", "N[pl]/N", "\\x. pl(x)") in model.lexicon
    assert ("ni", "N[loc]\\N", "\\x. loc(x)") in model.lexicon
    assert ("vi", "N[pl]\\N", "\\x. pl(x)") not in model.lexicon


@pytest.mark.parametrize("learner", ["gold", "belief", "sampler"])
def test_predicates_of_two_arguments(learner):
    names, verbs = {"ali": "al", "oya": "oy", "cem": "ce"}, {"tut": "catch", "gör": "see"}
    rows = [(f"{name}uyu", f"sleep({a})", f"{name}-uyu") for name, a in names.items()]
    for (subject, a), (object_, b) in (
        (one, other) for one in names.items() for other in names.items()
    ):
        for verb, p in verbs.items():
            morphs = f"{subject} {object_} {verb}"
            rows += [
                (morphs, f"{p}({a}, {b})", morphs),
                (f"{morphs}du", f"past({p}({a}, {b}))", f"{morphs} du"),
            ]
    grammar = CLAUSES_AG + 'entry "ali" = NP : al\nentry "uyu" = S\\NP : \\x. sleep(x)\n'
    grammar = grammar.replace("\\p x. f(p(x))", "\\p x. f(p(x)) for f in [past]")
    model = ccg.fit(grammar, rows, learner=learner)
    assert ("tut", "(S\\NP)\\NP", "\\x y. catch(y, x)") in model.lexicon
    assert model.parse("cemoyatutdu")[0].lf == "past(catch(ce, oy))"
    assert model.generate("see(oy, al)")[0].morphs == ["oya", "ali", "gör"]


@pytest.mark.parametrize("learner", ["belief", "sampler"])
@pytest.mark.parametrize("units", ["characters", "syllables", "random"])
def test_the_gold_column_changes_nothing(learner, units):
    options = {"learner": learner, "units": units, **(QUICK if learner == "sampler" else {})}
    with_gold = ccg.fit(compiled("turkish-nouns"), sample_rows(), **options)
    without = ccg.fit(compiled("turkish-nouns"), [row[:2] for row in sample_rows()], **options)
    assert list(with_gold.lexicon.items()) == list(without.lexicon.items())
    assert with_gold.segmentation == without.segmentation
    assert with_gold.scores and without.scores is None


def test_a_seed_fixes_the_result_whatever_the_jobs():
    def trace(**options):
        return ccg.fit(
            compiled("turkish-nouns"), sample_rows(), sweeps=10, chains=2, **options
        ).trace()

    assert trace(seed=1, jobs=1) == trace(seed=1, jobs=2) != trace(seed=2, jobs=1)


def test_its_chains_can_be_shipped_to_workers():
    class Shipping(ThreadPoolExecutor):
        def submit(self, *task):
            function, *arguments = pickle.loads(pickle.dumps(task))
            return super().submit(lambda: pickle.loads(pickle.dumps(function(*arguments))))

    with Shipping(1) as executor:
        far = ccg.fit(compiled("turkish-nouns"), sample_rows(), executor=executor, **QUICK)
    near = ccg.fit(compiled("turkish-nouns"), sample_rows(), **QUICK)
    assert (far.lexicon, far.record) == (near.lexicon, near.record)


def test_units_limit_the_cuts():
    grammar = 'import "turkish-nouns.ag"\nentry "ımız" = N[p1p]\\N : \\x. p1p(x)\n'
    by_morphemes = ccg.fit(grammar, sample_rows(), units="morphemes", **QUICK)
    assert by_morphemes.scores["word"].f == 1
    rows = [
        ("ev", "house"),
        ("evler", "plu(house)"),
        ("evlere", "dat(plu(house))"),
        ("eve", "dat(house)"),
    ]
    by_syllables = ccg.fit(grammar, rows, units="syllables", **QUICK)
    assert by_syllables.segmentation[2:] == [["ev", "le", "re"], ["e", "ve"]]


def test_the_spelling_grammar_binds():
    grammar = 'import "word-grammar.ag"\nspelling Letter{2,3}\n'
    rows = [("oda", "room"), ("odam", "p1s(room)"), ("pencere", "window")]
    model = ccg.fit(grammar, rows, **QUICK)
    assert model.segmentation == [["oda"], ["od", "am"], ["pencere"]]
    assert [(row["line"], row["word"]) for row in model.unparsed] == [(3, "pencere")]


def test_stopping_keeps_the_work():
    def stop(sweep):
        if sweep.sweep == 3:
            raise StopIteration

    model = ccg.fit(compiled("turkish-nouns"), sample_rows(), jobs=1, callback=stop)
    assert not model.finished
    assert len(model.trace()) == 3
    assert model.scores["word"].f > 0.7


def corpus_for(rows, grammar="word-grammar", discount=None, concentration=None):
    training = Training(SignGraph(compiled(grammar)), read_pairs(rows))
    return training, SignCorpus(training, discount, concentration)


def test_the_chain_over_signs_has_the_posterior_of_the_model():
    """Given `ab` for the stem, and two letters at even odds, `abb` is `ab-b` or `a-bb`."""
    grammar = "atom N : e\ntype stem = N : c\ntype suffix = N[f]\\N : \\x. f(x)\n"
    grammar += 'spelling L | L L\nL -> "a" | "b"\nfixed L\n'
    _, corpus = corpus_for([("ab", "c"), ("abb", "f(c)")], grammar, 0.0, 1.0)
    chain, cuts = Chain.start(corpus.tables, corpus.utterances, 1), Counter()
    for _ in range(4000):
        chain.sweep()
        cuts[parse_of(corpus.ballots(chain)[1])[0].end] += 1
    # Tables and their lengths, then lengths under Dirichlet(1, 1), then letters.
    old_table, new_table, split = 1 / 6 / 2**3, 1 / 12 / 2**5, 1 / 12 / 2**5
    expected = (old_table + new_table) / (old_table + new_table + split)
    assert cuts[2] / 4000 == pytest.approx(expected, abs=0.025)  # about five standard errors


def test_a_shift_moves_every_use_at_once_and_survives_seating():
    stems = [f"{onset}e{coda}" for onset in "bdgkmpst" for coda in "lvz"]
    endings = [("", "{}"), ("-i", "p3s({})"), ("-e", "dat({})"), ("-in-e", "dat(p3s({}))")]
    endings += [("-de", "loc({})"), ("-in-de", "loc(p3s({}))")]
    rows = [
        (stem + cut.replace("-", ""), lf.format(stem), stem + cut)
        for stem in stems
        for cut, lf in endings
    ]
    training, corpus = corpus_for(rows)
    cut_task = Training(training.graph, limit_cuts(read_pairs(rows), "morphemes"))
    from_gold = cut_task.weigher(unseen=0.1).winners()
    drawn = corpus.sample(Chain.start(corpus.tables, corpus.utterances, 0))
    stuck = Chain.restore(
        corpus.tables, corpus.state_of(corpus.sample_of(from_gold, drawn), drawn, 0)
    )
    assert list(map(parse_of, corpus.ballots(stuck))) == from_gold

    is_affix = np.array(["\\" in symbol for symbol in corpus.tables.symbols])
    sample = shifted(corpus, corpus.sample(stuck), is_affix, lambda: False)
    freed = Chain.restore(corpus.tables, corpus.state_of(sample, drawn, 0))
    parses = zip(training.pairs, map(parse_of, corpus.ballots(freed)), strict=True)
    suffixes = {"-".join(form for _, form in pair.items(parse)[1:]) for pair, parse in parses}
    assert suffixes == {"", "i", "e", "de", "i-ne", "i-nde"}
    assert shifted(corpus, sample, is_affix, lambda: False) is None
