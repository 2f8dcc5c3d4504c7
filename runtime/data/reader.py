"""Reading a corpus, with its gold if it has any."""

import warnings
from dataclasses import replace
from unicodedata import normalize

import numpy as np
import regex

from gramlet.runtime.data.corpus import Corpus, Cutting, Row, encode
from gramlet.runtime.data.formats import WORD_TAG
from gramlet.runtime.data.gold import analysed_rows, gold_by_line, gold_by_word
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.recognition import CUTTING_SIGNS
from gramlet.runtime.data.scores import Gold
from gramlet.runtime.data.segmentation import Segmentation
from gramlet.runtime.data.sources import Input, Source, open_segmented, open_source
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import Grammar

# A few entries with spaces do not make a word list segmented text.
_GOLD_SHARE = 0.05


def read_corpus(
    source: Source,
    grammar: Grammar | None = None,
    reading: Reading | None = None,
    gold: Source | None = None,
) -> Corpus:
    """`source` cut into the units, marks and edges of `grammar`."""
    opened = open_source(source, reading or Reading(), units=grammar.units if grammar else None)
    return corpus_of(opened, grammar, gold)


def corpus_of(opened: Input, grammar: Grammar | None, gold: Source | None = None) -> Corpus:
    cutting, reading = Cutting.of(opened.reading, grammar), opened.reading
    has_table = reading.format == "morphs" and gold is None and not reading.word_types
    copies = opened.held() if has_table else iter([opened])
    corpus = segmented(next(copies), cutting)
    if gold is not None:
        return replace(corpus, gold=read_gold(gold, corpus, reading))
    if has_table:
        rows = list(analysed_rows(next(copies), cutting))
        return replace(corpus, gold=gold_by_word(opened.name, rows, corpus))
    if _has_gold(corpus):
        return corpus
    if reading.boundary is not None and not reading.word_types:
        message = f"{opened.name} has no gold: {reading.boundary!r} separates no words in it"
        warnings.warn(message, stacklevel=2)
    return replace(corpus, gold=None)


def read_gold(source: Source, corpus: Corpus, reading: Reading) -> Gold:
    """Gold for `corpus` from a file in any format, by line or by word."""
    return gold_of(open_segmented(source, reading), corpus)


def gold_of(opened: Input, corpus: Corpus) -> Gold:
    if opened.table and opened.reading.format == "morphs":
        rows = list(analysed_rows(opened, corpus.cutting))
        return gold_by_word(opened.name, rows, corpus, of_tokens="lf" in opened.table.sheet.header)
    copies = opened.held()
    gold = segmented(next(copies), corpus.cutting.written)
    signs = [
        x for x in CUTTING_SIGNS if ord(x) in gold.text.codes and ord(x) not in corpus.text.codes
    ]
    if len(signs) == 1 and opened.reading.boundary is None:  # it is no letter, so it cuts
        opened = replace(next(copies), reading=replace(opened.reading, boundary=signs[0]))
        gold = segmented(opened, corpus.cutting.written)
    return gold_by_line(gold, corpus)


def read_analyses(
    source: Source, cutting: Cutting, reading: Reading, like: Corpus | None = None
) -> Corpus:
    """Right analyses in any gold format, as a corpus of their own in which every line has gold.

    `reading` is the run's. Tokens that the file joins into words, as segmentation.txt does, are
    parted again by the tokens of the corpus `like`.
    """
    opened = open_segmented(source, reading)
    read = _analysed_words if opened.reading.format == "morphs" else _analysed_lines
    if opened.reading.format == "wordseg" and reading.has_tagged_syllables:
        opened = replace(opened, reading=replace(opened.reading, units="syllables"))
    corpus = read(opened, cutting, like)
    assert corpus.gold is not None
    if not len(corpus.gold.lines):
        raise GramletError(_why_empty(opened))
    if corpus.gold.starts.sum() == len(corpus.gold.lines):
        hint = "spaces" if reading.boundary is None else f"{reading.boundary!r} or spaces"
        warnings.warn(f"{opened.name} cuts none of its lines; {hint} mark cuts", stacklevel=2)
    return corpus.take(np.unique(corpus.gold.lines))


def segmented(opened: Input, cutting: Cutting) -> Corpus:
    """A corpus whose gold is its words as they were written, however few its cuts."""
    corpus = encode(opened.name, opened.rows(), cutting)
    if not len(corpus.text.codes):
        raise GramletError(_why_empty(opened))
    return corpus


def segmentation_of(corpus: Corpus) -> Segmentation:
    """The text of a `segmented` corpus, cut as it was written."""
    assert corpus.gold is not None
    return corpus.text.cut_at(corpus.gold.starts)


def _has_gold(corpus: Corpus) -> bool:
    assert corpus.gold is not None
    words = np.add.reduceat(
        corpus.gold.starts, corpus.text.offsets[corpus.gold.lines], dtype=np.int32
    )
    return bool(np.mean(words > 1) > _GOLD_SHARE)


def _analysed_lines(opened: Input, cutting: Cutting, like: Corpus | None) -> Corpus:
    shows_tokens = opened.reading.format == "wordseg" or opened.reading.boundary
    if cutting.written.kind == "tokens" and not shows_tokens:
        return _rejoined(opened.name, list(opened.rows()), cutting, like)
    return encode(opened.name, opened.rows(), cutting)


def _analysed_words(opened: Input, cutting: Cutting, like: Corpus | None) -> Corpus:
    """A word that has several rows stands once, with the analyses of all."""
    table = list(analysed_rows(opened, cutting))
    firsts = {"".join(row.analyses[0]): row for row in reversed(table) if row.analyses}
    rows = sorted((row.number, [row.word]) for row in firsts.values())
    if cutting.written.kind == "tokens" and not any(" " in row.word for row in table):
        corpus = _rejoined(opened.name, rows, cutting, like)
    else:
        corpus = encode(opened.name, rows, cutting)
    return replace(corpus, gold=gold_by_word(opened.name, table, corpus))


def _rejoined(name: str, rows: list[Row], cutting: Cutting, like: Corpus | None) -> Corpus:
    """A line of `like` takes its units there. Others are cut into the longest tokens that fit."""
    if like is None:
        raise GramletError(
            f"{name} must show both tokens and words: write {WORD_TAG} or the --boundary after "
            "each word"
        )
    lines = {text: line for line, text in enumerate(like.text) if text}
    edges = cutting.edges or ()
    tokens = sorted(set(like.alphabet).difference(edges), key=len, reverse=True)
    token = "|".join(map(regex.escape, tokens))

    def parted(words: list[str]) -> str:
        if (line := lines.get("".join(words))) is not None:
            return " ".join(unit for unit in like.line(line) if unit not in edges)
        return " ".join(unit for word in words for unit in _tokens(token, word))

    spelled = encode(name, rows, Cutting("characters", cutting.marks))
    rows = [
        (number, [parted([normalize("NFC", word) for word in words])]) for number, words in rows
    ]
    corpus = encode(name, rows, replace(cutting, syllabifier=None))
    return replace(corpus, cutting=cutting, gold=spelled.gold)


def _tokens(token: str, word: str) -> list[str]:
    whole = regex.fullmatch(f"({token})*", word) if len(word) < 30 else None
    return whole.captures(1) if whole else regex.findall(rf"{token}|\X", word)


def _why_empty(opened: Input) -> str:
    reading = opened.reading
    if reading.format != "chat":
        return f"{opened.name} is empty: it has no utterances"
    who = ", ".join(reading.speakers) or "a speaker other than the target child"
    tier = f" with a %{reading.tier.strip('%:')} tier" if reading.tier else ""
    return (
        f"{opened.name} has no utterances{tier} by {who}; "
        "name speakers by code or role, as in --speaker CHI or --speaker Mother"
    )
