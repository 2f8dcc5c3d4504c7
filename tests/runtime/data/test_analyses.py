"""Writing cuts in the input's format, and reading analyses apart from a corpus."""

import numpy as np
import pytest
from reference.corpora import gold, units

import gramlet
from gramlet import GramletError
from gramlet.runtime.data.corpus import Cutting, starts_of
from gramlet.runtime.data.reader import corpus_of, read_analyses
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.sources import open_source
from gramlet.runtime.data.writer import formatted

MARKED = 'S -> "<<" any+ ">>"\nmarks "*", "ˈ"\nedges "<<" ">>"'
CONLLU = ["\t".join([str(n), form, *"________"]) for n, form in enumerate(["see", "it"], 1)]
TOKENS = ["dh ah | d ao g", "", "d ao g | iy"]


def opened(lines, grammar=None, **options):
    source = open_source(lines, Reading(**options))
    return corpus_of(source, grammar and gramlet.compile(grammar)), source.reading


@pytest.mark.parametrize(
    ("lines", "options"),
    [
        (["the dog", "", "a cat"], {}),
        (["the/dog", "a/cat"], {"boundary": "/"}),
        (["ˈthe do*g ˈran*", "a* ˈcat"], {"grammar": MARKED}),
        (TOKENS, {"units": "tokens", "boundary": "|"}),
        (["dh ah * | d ao * g"], {"units": "tokens", "boundary": "|", "grammar": MARKED}),
        (["dh ah ;eword d ao g ;eword"], {}),
        (["bax ;esyll nae ;esyll ;eword iyt ;esyll ;eword"], {"units": "syllables"}),
        (["t a | p a s", "p aː | t a"], {"units": "syllables", "boundary": "|"}),
        (["tata pata", "pa ta"], {"units": "syllables"}),
        (["sings\tsing s", "sang\tsang"], {}),
        (["s ih ng z\ts ih ng + z"], {"units": "tokens"}),
        (CONLLU, {}),
    ],
)
def test_output_is_written_as_the_input_and_reads_back(lines, options):
    corpus, reading = opened(lines, **options)
    written = "\n".join(formatted(corpus, corpus.gold.starts, reading))
    assert written.rstrip() == "\n".join(lines)
    everywhere = starts_of(corpus.text, corpus.positions(np.arange(len(corpus))))
    again, _ = opened("\n".join(formatted(corpus, everywhere, reading)).split("\n"), **options)
    assert (units(again), gold(again)) == (
        units(corpus),
        [line for line in corpus.text.cut_at(everywhere) if line],
    )


def test_formats_that_show_no_cuts_are_written_as_their_nearest():
    corpus, reading = opened(["dh ah d ao g"], units="tokens")
    starts = starts_of(corpus.text, np.array([4]))
    assert list(formatted(corpus, starts, reading)) == ["dh ah ;eword d ao g ;eword"]
    corpus, reading = opened(["3 sings", "2 sang"])
    assert list(formatted(corpus, starts_of(corpus.text, np.array([4])), reading)) == [
        "sings\tsing s",
        "sang\tsang",
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["Sing s", "", "sang"],
        ["Sings\tSing-s, Si-ngs", "sung\t", "sang\tsang", "sang\tsang"],
        ["word\tlf\tmorphemes", "Sings\tf(s)\tSing-s", "sung\ts\t", "sang\ts\tsang"],
        ["S i n g ;eword s ;eword", "s a n g ;eword"],
    ],
)
def test_analyses_in_any_gold_format(lines):
    known = read_analyses(lines, Cutting(edges=("<", ">")), Reading("wordlist", lowercase=True))
    assert (units(known), gold(known)) == (["< s i n g s >", "< s a n g >"], ["sing s", "sang"])


@pytest.mark.parametrize(
    "lines",
    [
        ["dh ah | d ao g", "iy | g ah"],
        ["dh ah ;eword d ao g ;eword", "iy ;eword g ah ;eword"],
        ["dhah daog", "iy gah"],
        ["dhahdaog\tdhah daog", "iygah\tiy-gah"],
        ["dh ah d ao g\tdh ah - d ao g", "iy g ah\tiy gah"],
    ],
)
def test_analyses_of_tokens(lines):
    corpus, reading = opened(TOKENS, units="tokens", boundary="|")
    known = read_analyses(lines, corpus.cutting, reading, corpus)
    assert (units(known), gold(known)) == (["dh ah d ao g", "iy g ah"], ["dhah daog", "iy gah"])


def test_analyses_that_cannot_be_meant_are_named():
    with pytest.raises(GramletError, match="both tokens and words"):
        read_analyses(["dhah daog"], Cutting("tokens"), Reading(units="tokens"))
    with pytest.warns(UserWarning, match="cuts none of its lines"):
        read_analyses(["sing-s"], Cutting(), Reading())
