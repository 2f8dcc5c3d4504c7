"""A lexicon that was learned from sentences, with the meanings that they were found to have."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.data.examples import Examples, meanings_of
from gramlet.runtime.data.pairs import written
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.scores import Score
from gramlet.runtime.data.sources import Source
from gramlet.runtime.files.results import MEANINGS
from gramlet.runtime.files.tsv import write_table
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.terms import Term
from gramlet.runtime.learners.ccg.lexicons.derivation import Derivation
from gramlet.runtime.learners.ccg.lexicons.generation import Realizer
from gramlet.runtime.learners.ccg.lexicons.grammar import MOST_LISTED, checked
from gramlet.runtime.learners.ccg.lexicons.lexicon import SILENT, Item
from gramlet.runtime.learners.ccg.model import LexiconModel
from gramlet.runtime.learners.ccg.printing import lines_of
from gramlet.runtime.learners.ccg.sentences.items import Words, role_of, words_of
from gramlet.runtime.messages import counted, printable
from gramlet.runtime.runs.folder import Run
from gramlet.runtime.runs.learner import Note
from gramlet.runtime.runs.model import Exhibit, Model, Scores, spread
from gramlet.runtime.runs.options import Segmenting

if TYPE_CHECKING:
    from gramlet.runtime.learners.ccg.sentences.learner import SentenceSampler
    from gramlet.runtime.learners.ccg.sentences.ranking import Ranker

_SHOWN, _DRAWN = 6, 30  # items in the summary, and derivations in a report
_WITH_CONSTANTS, _FILLERS, _SILENT = "Words with a meaning", "Fillers", "Silent constants"


class Choice(NamedTuple):
    """A sentence that was learned from, and the likeliest of its candidate meanings."""

    words: Words
    meaning: Term
    share: float = 1.0  # of the samples


class SentenceModel(LexiconModel):
    """Once the run has ended, it rests on `lexicon.tsv` and `meanings.tsv` as those are now."""

    pickled = (*LexiconModel.pickled, "choices")

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        if run.decided is not None:
            rows = Examples.read(run.path / MEANINGS).rows
            self.choices = [Choice(tuple(row.word.split()), row.meaning) for row in rows]
        elif run.checkpoints:
            self.choices = self._sampler.choices([each.state for each in run.checkpoints.values()])

    def __repr__(self) -> str:
        return f"<Model of {counted(len(self.run.lines), 'sentence')} with {self.lexicon!r}>"

    def parse(self, word: str, count: int = MOST_LISTED) -> list[Derivation]:
        """A derivation for each likely meaning of the sentence, with that one's `probability`."""
        return self._ranker.readings(words_of(self.spelled(word)), checked(count))

    def count_readings(self, word: str) -> int:
        return len(self._ranker.guesses(words_of(self.spelled(word))))

    def segment_all(self, words: Iterable[str]) -> list[list[str]]:
        """For each sentence, the items of its likeliest reading."""
        return [self._items_of(sentence) for sentence in words]

    def segmented_lines(
        self, text: Source, reading: Reading, style: Segmenting, note: Note
    ) -> Iterator[str]:
        style.allow_only(("separator",), "a CCG lexicon")
        between = style.separator or " | "
        for lines in lines_of(text, reading):
            yield "".join(f"{between.join(self.segment(line.strip()))}\n" for line in lines)

    def held_out_scores(self, corpus: Corpus) -> Scores:
        """`exact`: the likeliest reading has the line's meaning, or one of its candidates."""
        right = read = 0
        for line, meaning in enumerate(corpus.meanings or ()):
            if guesses := self._ranker.guesses(words_of(written(corpus, line))):
                right, read = right + (guesses[0][0].meaning in meanings_of(meaning)), read + 1
        return {"exact": Score.counted(right, read, len(corpus), len(corpus))}

    def decide(self) -> np.ndarray:
        return Model.decide(self)

    def write_results(self, folder: Path) -> None:
        super().write_results(folder)
        rows = (
            (" ".join(words), str(term), round(share, 3)) for words, term, share in self.choices
        )
        write_table(folder / MEANINGS, ("word", "lf", "share"), rows)

    def summary(self) -> Iterator[str]:
        for title, rows in self._groups().items():
            yield f"{title}: {len(rows):,}"
            for item in rows[: _SHOWN if title == _WITH_CONSTANTS else _SHOWN // 2]:
                yield f"  {printable(str(item))}"
        yield from map(str, self.score_grids())

    def exhibit(self) -> Exhibit:
        shown = super().exhibit()
        shown.lexicons = {
            title: [(item.form or SILENT, *item[1:], self.lexicon[item]) for item in items]
            for title, items in self._groups().items()
        }
        shown.lexicon_note = "A weight is the item's number of uses, as a mean over the samples."
        shown.unit, shown.facts = "sentence", [counted(len(self.lexicon), "lexical item")]
        return shown

    def _groups(self) -> dict[str, list[Item]]:
        groups: dict[str, list[Item]] = {_WITH_CONSTANTS: [], _FILLERS: [], _SILENT: []}
        for item in self.lexicon:
            spoken = _FILLERS if role_of(item.sign).is_filler else _WITH_CONSTANTS
            groups[spoken if item.form else _SILENT].append(item)
        return {title: items for title, items in groups.items() if items}

    def _drawings(self) -> list[dict[str, str]]:
        corpus, found = self.run.corpus, []
        for line in spread(self.run.lines, _DRAWN).tolist():
            text, meanings = written(corpus, line), meanings_of((corpus.meanings or ())[line])
            fitting = (each for each in self.parse(text) if each.sign.term in meanings)
            if derivation := next(fitting, None):
                place = {"line": str(corpus.numbers[line]), "text": text}
                found.append({**place, "brief": derivation._repr_html_()})
        return found

    def _items_of(self, sentence: str) -> list[str]:
        with suppress(GramletError):  # it is empty, or too long
            words = words_of(self.spelled(sentence))
            return [morph for each in self._ranker.readings(words, 1) for morph in each.morphs]
        return []

    @property
    def _sampler(self) -> "SentenceSampler":
        return cast("SentenceSampler", self.run.learner)

    @cached_property
    def _ranker(self) -> "Ranker":
        from gramlet.runtime.learners.ccg.sentences.ranking import Ranker  # it loads SciPy

        sentences, meanings, _ = zip(*self.choices, strict=True)
        return Ranker(self.inventory, self.lexicon, sentences, meanings)

    @cached_property
    def _realizer(self) -> Realizer:
        return Realizer(self._ranker.probabilities(), self.start)

    @cached_property
    def _matches(self) -> None:
        """Morphemes do not tell what a gold lexicon of sentences would be."""

    @cached_property
    def _outcome(self) -> dict[str, Any]:
        if self.run.decided is not None:
            return self.record
        corpus, sampler = self.run.corpus, self._sampler
        unparsed = [
            {
                "line": int(corpus.numbers[line]),
                "word": written(corpus, line),
                "lf": (corpus.meanings or ())[line],
                "cause": sampler.why_not(line),
            }
            for line in sampler.underived()
            if line < len(corpus)
        ]
        return {"examples": len(corpus), "items": len(self.lexicon), "unparsed": unparsed}
