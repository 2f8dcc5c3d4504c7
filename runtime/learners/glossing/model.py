"""A lexicon that was learned from interlinear text, and glosses more of it."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property
from itertools import combinations, islice
from math import prod
from pathlib import Path
from typing import Any
from warnings import warn

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.data.interlinear import Interlinear, read_interlinear
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.sources import batched
from gramlet.runtime.ir.categories import FORWARD, Functor
from gramlet.runtime.ir.collector import collector_paused
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.form_models import FormModel
from gramlet.runtime.ir.terms import parse_term
from gramlet.runtime.learners.ccg.ranking import RankedModel
from gramlet.runtime.learners.glossing.choice import Chooser
from gramlet.runtime.learners.glossing.corpus import orthography_of, sentences_of
from gramlet.runtime.learners.glossing.glossed import GlossedSentence, GlossedText, in_columns
from gramlet.runtime.learners.glossing.glosser import Example, Glosser
from gramlet.runtime.learners.glossing.readings import Settings
from gramlet.runtime.learners.glossing.scores import GlossScores, compare_glosses
from gramlet.runtime.learners.glossing.words import (
    PREFIX,
    STEM,
    SUFFIX,
    Analysis,
    Chain,
    chain_of,
    gloss_of,
    joined,
    side_of,
)
from gramlet.runtime.messages import counted, printable
from gramlet.runtime.runs.model import Exhibit, Scores
from gramlet.runtime.runs.options import Glossing

CHOICES = "choices.tsv"

_SHOWN, _READINGS = 200, 3  # sentences in a report, and the readings of each word there
_FROM_THE_REST = (
    "The end of the text, glossed with the words of the rest. The choice among readings was "
    "trained on all of it, so --test shows new text more fairly"
)
_MOST_TRIED = 1000  # ways to place a word's zero morphs


class GlossModel(RankedModel):
    """It remembers the training words, and obeys `lexicon.tsv` as that is now."""

    @collector_paused()
    def gloss(self, text: Any, count: int = 1, **options: Any) -> GlossedText:
        source = [text] if isinstance(text, str) else text
        return GlossedText(self._glossed(source, Reading.of(options), Glossing(count=count)))

    def glossed_lines(self, text: Any, reading: Reading, style: Glossing) -> Iterator[str]:
        for batch in batched(self._glossed(text, reading, style), 100):
            if style.json:
                yield "".join(json.dumps(s.to_data(), ensure_ascii=False) + "\n" for s in batch)
            else:
                yield "".join(map(str, batch))

    def read(self, source: Any, reading: Reading) -> Interlinear:
        """With the markers of the training text, unless others are named."""
        reading.allow_only(("encoding", "markers"), "interlinear text")
        return read_interlinear(source, reading, usual=self.options.markers)

    def _glossed(self, source: Any, reading: Reading, style: Glossing) -> Iterator[GlossedSentence]:
        text = self.read(source, reading)
        for _, complaint in text.complaints(["morphs"]):
            warn(printable(f"{complaint}; its morphs are passed over"), stacklevel=3)
        for sentence in text.sentences:
            yield GlossedSentence(self.glosser.gloss(sentence, style.count), sentence, text)

    def segment_all(self, words: Iterable[str]) -> list[list[str]]:
        return [self.glosser.cuts(word) if word else [] for word in words]

    @collector_paused()
    def scores_on(self, gold: Any) -> GlossScores:
        """Of sentences that it glosses from their text and translation alone."""
        glossed = (self.glosser.gloss(replace(each, morphs=())) for each in gold)
        found = [
            replace(each, morphs=[w.morphs for w in words], glosses=[w.gloss for w in words])
            for each, words in zip(gold, glossed, strict=True)
        ]
        return compare_glosses(found, gold, self.glosser.has_seen)

    def held_out_scores(self, corpus: Corpus) -> Scores:
        return self.scores_on(sentences_of(corpus)).scores()

    def write_results(self, folder: Path) -> None:
        super().write_results(folder)
        self.glosser.chooser.write(folder / CHOICES)

    def summary(self) -> Iterator[str]:
        stems = sum(item.is_stem for item in self.lexicon)
        yield (
            f"Learned from {counted(len(self._examples), 'sentence')}: "
            f"{counted(stems, 'stem')} and {len(self.lexicon) - stems:,} affixes"
        )
        words = list({a: 0 for each in self._examples for a in each.analyses if a.chain[1:]})
        for forms, chain in islice(words[:: max(len(words) // 5, 1)], 5):
            yield printable(f"  {joined(forms, chain)}  {gloss_of(chain)}")
        yield from map(str, self.score_grids())

    def exhibit(self) -> Exhibit:
        plain = super().exhibit()
        facts = [counted(len(self._examples), "sentence"), plain.facts[0]]
        return replace(
            plain,
            facts=facts,
            headlines=("word_accuracy",),
            drawings_title="Glossed sentences",
            drawings_note=self._drawings_note(),
        )

    def _drawings_note(self) -> str:
        which = "The test" if self.run.test else _FROM_THE_REST
        return (
            f"{which}. The deeper the shade, the more doubt; point at a word for its other "
            "readings. The text's own gloss stands under one that differs."
        )

    def _drawings(self) -> list[dict[str, str]]:
        if self.run.test:
            glosser, sentences = self.glosser, sentences_of(self.run.test)[:_SHOWN]
        else:
            size = len(self._examples)
            first = size - min(max(size // 10, 1), _SHOWN)
            glosser = self.glosser.without(first, size)
            sentences = [each.sentence for each in self._examples[first:]]
        return [
            {
                "line": str(each.line),
                "text": " ".join(each.words),
                "brief": in_columns(
                    glosser.gloss(replace(each, morphs=()), _READINGS),
                    each.translation,
                    each.glosses,
                ),
            }
            for each in sentences
        ]

    @cached_property
    @collector_paused()
    def glosser(self) -> Glosser:
        parts = self._examples, self._settings(), orthography_of(self.run.corpus)
        if self.run.decided is None:
            return Glosser.trained(*parts)
        return Glosser(*parts, Chooser.read(self.path / CHOICES), self._edits())

    def _settings(self) -> Settings:
        inventory, sides = self.inventory, dict[str, FormModel]()
        for pattern in inventory.types:
            category = pattern.sign.category
            is_prefix = isinstance(category, Functor) and category.slash == FORWARD
            side = PREFIX if is_prefix else SUFFIX if isinstance(category, Functor) else STEM
            sides.setdefault(side, pattern.forms)
        sounds = {s: sides[s].sounds if s in sides else () for s in (PREFIX, STEM, SUFFIX)}
        unknown = STEM in sides and sides[STEM].unknown
        return Settings(inventory.meanings, inventory.neighbours, sounds, unknown, self.vowels)

    @cached_property
    def _examples(self) -> list[Example]:
        meanings, analysis = self.run.corpus.meanings or (), cache(self._analysis)
        analyses = map(analysis, self.cut_text, meanings)
        return [
            Example(each, list(islice(analyses, len(each.words))))
            for each in sentences_of(self.run.corpus)
        ]

    def _analysis(self, morphs: str, meaning: str) -> Analysis:
        """Cuts do not show where the zero morphs are, so the lexicon is asked."""
        forms, chain = tuple(morphs.split()), chain_of(meaning)
        if len(forms) == len(chain):
            return Analysis(forms, chain)
        ways = islice(combinations(range(len(chain)), len(forms)), _MOST_TRIED)
        placed = (_placed(forms, places, chain) for places in ways)
        return max(placed, key=self._weight)

    def _weight(self, analysis: Analysis) -> tuple[bool, float]:
        items = list(zip(*analysis, strict=True))
        has_stem = all(form for form, constant in items if side_of(constant) == STEM)
        return has_stem, prod(self._weights.get(item, 1e-12) for item in items)

    @cached_property
    def _weights(self) -> dict[tuple[str, str], float]:
        """The lexicon, by form and constant."""
        found = {}
        for item, weight in self.lexicon.items():
            constants = parse_term(item.lf).constants()
            if len(constants) != 1 or item.is_stem != (side_of(constants[0]) == STEM):
                raise GramletError(
                    f"{self.path / 'lexicon.tsv'}: {item}: an item has one gloss, which is "
                    "written with its hyphen if it is an affix, as in \\x. -PL(x)"
                )
            found[item.form, constants[0]] = weight
        return found

    def _edits(self) -> dict[tuple[str, str], float]:
        """By how much each item weighs more in lexicon.tsv than it was counted."""
        if not self.is_edited:
            return {}
        analyses = (analysis for each in self._examples for analysis in each.analyses)
        counts = Counter(item for each in analyses for item in zip(*each, strict=True))
        total = counts.total()
        changes = {item: total * w / (counts[item] or 1) for item, w in self._weights.items()}
        return dict.fromkeys(counts, 0.0) | changes


def _placed(forms: tuple[str, ...], places: tuple[int, ...], chain: Chain) -> Analysis:
    spoken = dict(zip(places, forms, strict=True))
    return Analysis(tuple(spoken.get(place, "") for place in range(len(chain))), chain)
