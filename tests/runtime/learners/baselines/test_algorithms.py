"""Each baseline against its slow twin, and against wordseg where WORDSEG names its checkout."""

import os
import random
from importlib import import_module
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import baselines as slow

import gramlet
from gramlet.runtime.data.catalogue import locate
from gramlet.runtime.learners.baselines import pairs

SPEECH = locate("child-directed").read_text().splitlines()[:400]
MEASURES = {"forward": "ftp", "backward": "btp", "mutual": "mi"}
CUTOFFS = ("relative", "absolute")


def texts(units):
    """Words recur, so that there is something to find."""
    words = st.lists(st.sampled_from(units), min_size=1, max_size=3).map(tuple)
    return st.lists(words, min_size=2, max_size=6).flatmap(
        lambda words: st.lists(
            st.lists(st.sampled_from(words), min_size=1, max_size=4), min_size=1, max_size=20
        )
    )


# As tokens, `a b` and `ab` differ, though they spell the same.
TEXTS, NEW = texts(["a", "b", "ab", "c"]), texts(["a", "b", "c", "new"])
few = settings(max_examples=25)


def units_of(text):
    return [[unit for word in words for unit in word] for words in text]


def tagged(text):
    return [" ".join(" ".join(word) + " ;eword" for word in words) for words in text]


def spaced(text):
    return [" ".join(line) for line in units_of(text)]


def fit(name, text, **options):
    return gramlet.fit(name, spaced(text), units="tokens", format="plain", **options)


@few
@given(TEXTS, NEW, st.sampled_from(list(MEASURES)), st.sampled_from(CUTOFFS))
def test_tp(text, new, measure, cutoff):
    model, lines = fit("tp", text, measure=measure, cutoff=cutoff), units_of(text)
    assert model.segmentation == slow.transitions(lines, measure, cutoff)
    if new := [words for words in new if units_of([words])[0] not in lines]:
        assert model.segment(spaced(new)) == slow.transitions(lines, measure, cutoff, units_of(new))


@few
@given(TEXTS, NEW, st.integers(1, 4), st.booleans(), st.integers(1, 5))
def test_puddle(text, new, window, by_frequency, rotations):
    model = fit("puddle", text, window=window, by_frequency=by_frequency, rotations=rotations)
    assert model.segmentation == slow.puddle(units_of(text), window, by_frequency, rotations)
    listener = slow.Puddle(window, by_frequency)
    for line in units_of(text):
        listener.hear(line)
    assert model.segment(spaced(new + text)) == [
        listener.hear(line, learning=False) for line in units_of(new + text)
    ]


@few
@given(TEXTS, NEW, st.sampled_from([0.2, 0.5, 1.0]))
def test_dibs_learns_from_utterance_edges(text, new, rate):
    model, whole = fit("dibs", text, cut_rate=rate), [[tuple(line)] for line in units_of(text)]
    assert model.segmentation == slow.diphones(units_of(text), whole, "phrasal", rate)
    assert model.segment(spaced(new)) == slow.diphones(units_of(new), whole, "phrasal", rate)


@pytest.mark.parametrize("variant", ["phrasal", "lexical", "gold"])
def test_dibs_learns_from_known_lines(variant, monkeypatch):
    monkeypatch.setattr(pairs, "_LARGEST_TABLE", 0)  # as with a large alphabet
    known, rest = known_and_rest(split(SPEECH))
    model = fit("dibs", rest, known=tagged(known), variant=variant)
    assert model.segmentation == slow.diphones(units_of(rest), known, variant, None)


@pytest.mark.parametrize("seed", [0, 7, 2**40])
def test_random(seed):
    text = split(SPEECH)
    assert fit("random", text, seed=seed, cut_rate=0.3).segmentation == slow.chance(
        units_of(text), 0.3, seed
    )


def test_random_cuts_new_text_at_its_rate():
    cuts = gramlet.fit("random", SPEECH, cut_rate=0.3).boundaries(["abcdefghijk"] * 1000)
    for gap in zip(*cuts, strict=True):
        assert sum(gap) == pytest.approx(300, abs=4 * (1000 * 0.3 * 0.7) ** 0.5)


def split(lines):
    return [[tuple(word) for word in line.split()] for line in lines]


def known_and_rest(text):
    """Known lines count once however often they are given, and come out as given."""
    known = {spaced([words])[0]: words for words in text[:200]}
    return list(known.values()), [words for words in text if spaced([words])[0] not in known]


@pytest.fixture(params=["brent/br-phono.txt", "childes/turkish.txt"])
def peer(request, corpora, monkeypatch):
    """wordseg's algorithms by name, and a text."""
    if "WORDSEG" not in os.environ:
        pytest.skip("set WORDSEG to a checkout of wordseg")
    for folder in os.environ["WORDSEG"].split(os.pathsep):
        monkeypatch.syspath_prepend(folder)
    lines = (corpora / request.param).read_text("utf-8").splitlines()
    if ";eword" in lines[0]:
        words = ([tuple(word.split()) for word in line.split(";eword")] for line in lines)
        text = [list(filter(None, each)) for each in words]
    else:
        text = split(lines)
    return lambda name: import_module(f"wordseg.algos.{name}"), text


def cut(lines):
    return [line.split() for line in lines]


def test_tp_equals_wordseg(peer):
    algorithm, text = peer
    for measure, cutoff in product(MEASURES, CUTOFFS):
        theirs = algorithm("tp").segment(spaced(text), None, cutoff, MEASURES[measure])
        assert fit("tp", text, measure=measure, cutoff=cutoff).segmentation == cut(theirs)


def test_puddle_equals_wordseg(peer):
    algorithm, text = peer
    for window, by_frequency, folds in [(2, False, 5), (2, True, 1), (1, False, 2), (3, True, 3)]:
        theirs = algorithm("puddle").segment(spaced(text), None, window, by_frequency, folds)
        ours = fit("puddle", text, window=window, by_frequency=by_frequency, rotations=folds)
        assert ours.segmentation == cut(theirs)
    theirs = algorithm("puddle").segment(spaced(text[-500:]), spaced(text[:-500]))
    assert fit("puddle", text[:-500]).segment(spaced(text[-500:])) == cut(theirs)


def test_dibs_equals_wordseg(peer):
    algorithm, text = peer
    dibs, (known, rest) = algorithm("dibs"), known_and_rest(text)
    theirs = dibs.segment(spaced(text), dibs.CorpusSummary(tagged(text)), pwb=0.5)
    assert fit("dibs", text).segmentation == cut(theirs)
    # For a word's edges, wordseg's lexical variant takes its outer characters, not its phones.
    of_characters = all(len(unit) == 1 for line in units_of(known) for unit in line)
    for variant in ["phrasal", "gold", *["lexical"] * of_characters]:
        theirs = dibs.segment(spaced(rest), dibs.CorpusSummary(tagged(known)), variant)
        assert fit("dibs", rest, known=tagged(known), variant=variant).segmentation == cut(theirs)


def test_random_equals_wordseg(peer):
    algorithm, text = peer
    random.seed(3)
    theirs = algorithm("baseline").segment(spaced(text), 0.3)
    assert fit("random", text, seed=3, cut_rate=0.3).segmentation == cut(theirs)
