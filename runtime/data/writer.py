"""Writing a segmentation in the format of its input, with its units and marks, to be read back."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.data.examples import COLUMNS
from gramlet.runtime.data.formats import FORMATS
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.files.tsv import format_rows


def formatted(corpus: Corpus, starts: np.ndarray, reading: Reading) -> Iterator[str]:
    """Each line of `corpus`, cut at the `starts` of its text. A sentence of CoNLL-U is one item."""
    if corpus.meanings:
        cells = zip(corpus.text, corpus.meanings, corpus.text.cut_at(starts), strict=True)
        yield from format_rows([COLUMNS, *cells]).split("\n")[:-1]
        return
    write = FORMATS[reading.format or "plain"].write
    edges = [n for n, unit in enumerate(corpus.alphabet) if unit in (corpus.cutting.edges or ())]
    kept = ~np.isin(corpus.units, edges)
    units, offsets = corpus.units[kept], np.append(0, np.cumsum(kept))[corpus.offsets]
    is_cut = np.append(starts, False)[corpus.positions(np.arange(len(corpus)))[kept]]
    cuts = np.flatnonzero(
        np.bincount(np.append(_beside_marks(corpus, units, offsets, is_cut), offsets))
    )
    syllables = corpus.cutting.syllabifier.syllables if corpus.cutting.syllabifier else ()
    phones = {each.replace(" ", ""): each for each in syllables}
    texts = np.array([phones.get(unit, unit) for unit in corpus.alphabet], object)[units].tolist()
    words = [texts[start:end] for start, end in pairwise(cuts.tolist())]
    for first, last in pairwise(np.searchsorted(cuts, offsets).tolist()):
        yield write(words[first:last], reading) if first < last else ""


def _beside_marks(
    corpus: Corpus, units: np.ndarray, offsets: np.ndarray, is_cut: np.ndarray
) -> np.ndarray:
    """The units at which words start. A mark has no width, so it may go with either word: with the
    next if it is one that begins lines, as stress does in the IPA, and else with the last."""
    is_mark = np.array([unit in corpus.cutting.marks for unit in corpus.alphabet], bool)[units]
    firsts = offsets[:-1][np.diff(offsets) > 0]
    opens = is_mark & np.isin(units, units[firsts])
    visible = np.flatnonzero(~is_mark)
    lines = np.searchsorted(offsets, visible, "right")
    cuts = visible[1:][is_cut[visible[1:]] & (np.diff(lines) == 0)]
    while (moves := opens[cuts - 1]).any():
        cuts = cuts - moves
    return cuts
