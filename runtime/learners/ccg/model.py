"""A learned lexicon, with the run that it came from."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from gramlet.runtime.data.cleaning import cleaner
from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.data.pairs import written
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.scores import Score
from gramlet.runtime.data.sources import Source
from gramlet.runtime.files.grids import Grid
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.inventory import Inventory
from gramlet.runtime.ir.vowels import find_vowels
from gramlet.runtime.learners.ccg.comparison import Comparison, compare
from gramlet.runtime.learners.ccg.gold import gold_lexicon
from gramlet.runtime.learners.ccg.held_out import held_out_scores
from gramlet.runtime.learners.ccg.lexicons.derivation import Derivation
from gramlet.runtime.learners.ccg.lexicons.grammar import WordGrammar
from gramlet.runtime.learners.ccg.lexicons.lexicon import Lexicon
from gramlet.runtime.learners.ccg.printing import DerivationPrinter, lines_of
from gramlet.runtime.learners.ccg.training import Findings
from gramlet.runtime.messages import counted, printable
from gramlet.runtime.runs.folder import Run
from gramlet.runtime.runs.learner import Note, Printer
from gramlet.runtime.runs.model import TEST, Exhibit, Model, Scores, spread
from gramlet.runtime.runs.options import Segmenting

if TYPE_CHECKING:
    from gramlet.runtime.learners.ccg.learner import LexiconLearner

_LISTED = 10  # words in a message; run.json has them all
_TABULATED = 50  # in a report
_DERIVATIONS, _READINGS = 60, 200


class LexiconModel(WordGrammar, Model):
    """Once the run has ended, its lexicon is `lexicon.tsv` as that is now: users may correct it."""

    pickled = (*Model.pickled, "lexicon", "start", "combinators", "units")

    def __init__(self, run: Run) -> None:
        Model.__init__(self, run)
        ended = run.decided is not None
        inventory = run.grammar
        self.start, self.combinators = inventory.start, inventory.combinators
        self.units = inventory.units
        if ended or run.checkpoints:
            self.lexicon = (
                Lexicon.read(run.path / "lexicon.tsv") if ended else self._findings.lexicon
            )

    def spelled(self, word: str) -> str:
        return self._clean(word)

    @cached_property
    def _clean(self) -> Callable[[str], str]:
        return cleaner(self.run.reading) or str

    @property
    def inventory(self) -> Inventory:
        return self.grammar

    @cached_property
    def vowels(self) -> set[str]:
        """Those that are found from the training words."""
        corpus = self.run.corpus
        return set(find_vowels(corpus.alphabet, corpus.units, corpus.offsets))

    @property
    def unparsed(self) -> list[dict[str, Any]]:
        """The line, word, lf and cause of each example that no derivation fits."""
        return self._outcome.get("unparsed", [])

    @cached_property
    def scores(self) -> Scores | None:
        """lexicon, word, and those of any segmentation. None without gold morphemes."""
        if self.run.decided is not None:
            stored = self.record.get("scores", {})
            return {name: Score(**stored[name]) for name in stored if name != TEST} or None
        matches = {"lexicon": self._matches.score} if self._matches else {}
        return matches | self.scores_of(self.cut_text.starts) or None

    def scores_of(self, starts: np.ndarray) -> Scores:
        """With `word`: the share of words that are cut exactly right."""
        if not self.scorer:
            return {}
        found, gold = self.scorer.beside_reference(starts), self.scorer.reference
        wrong = np.logical_or.reduceat(found.starts != gold.starts, gold.offsets[:-1])
        right = 1 - float(wrong.mean())
        return {"word": Score.of(right, right, len(gold)), **super().scores_of(starts)}

    def decide(self) -> np.ndarray:
        return self._learner.starts_of(self._findings.parses)

    def held_out_scores(self, corpus: Corpus) -> Scores:
        heard = self.run.method.constrain(self.grammar, corpus, self.options)
        return held_out_scores(self._learner.training.graph, self.lexicon, heard)

    def printer(self) -> Printer:
        return DerivationPrinter(self)

    def segmented_lines(
        self, text: Source, reading: Reading, style: Segmenting, note: Note
    ) -> Iterator[str]:
        """Each word is cut as in its heaviest reading; with a lexicon of sentences, each line."""
        style.allow_only(("separator",), "a CCG lexicon")
        separator, words, failures = style.separator or " ", 0, 0
        for lines in lines_of(text, reading):
            rows = [line.split() for line in lines]
            if self.lexicon.bound is not None:
                rows = [[" ".join(row)] if row else [] for row in rows]
            cuts = self.segment_all(word for row in rows for word in row)
            found = map(separator.join, cuts)
            yield "".join(" ".join(next(found) or word for word in row) + "\n" for row in rows)
            words, failures = words + len(cuts), failures + cuts.count([])
        if failures:
            note(f"{failures:,} of {words:,} words have no reading and passed through uncut")

    def trace_lines(self) -> list[str]:
        if self.run.decided is None and (sizes := self._findings.sizes):
            return ["chain\tsweep\titems", *(f"1\t{n}\t{size}" for n, size in enumerate(sizes, 1))]
        return super().trace_lines()

    def facts(self) -> dict[str, Any]:
        matches = {"matches": self._matches.as_json()} if self._matches else {}
        return super().facts() | matches | self._outcome

    def write_results(self, folder: Path) -> None:
        super().write_results(folder)
        self.lexicon.write(folder / "lexicon.tsv")

    def summary(self) -> Iterator[str]:
        stems = sum(item.is_stem for item in self.lexicon)
        yield f"Lexicon: {counted(stems, 'stem')}, {len(self.lexicon) - stems:,} other items"
        cut = list(dict.fromkeys("-".join(morphs) for morphs in self.segmentation if morphs[1:]))
        yield f"  {printable('  '.join(islice(cut[:: max(len(cut) // 6, 1)], 6)))}"
        if undecided := self._outcome.get("undecided"):
            yield f"  Best parses tie, and so teach nothing, for {counted(undecided, 'word')}"
        yield from map(str, self.score_grids())

    def cautions(self) -> list[str]:
        if not (unparsed := self.unparsed):
            return []
        lines = [f"No derivation fits {len(unparsed):,} of {len(self.run.lines):,} words:"]
        lines += [
            "  line {line}: {word}, {lf}: {cause}".format(**row) for row in unparsed[:_LISTED]
        ]
        others = f'  ... and the others under "unparsed" in {self.path / "run.json"}'
        return lines + [others] * (len(unparsed) > _LISTED)

    def exhibit(self) -> Exhibit:
        groups: dict[str, list[tuple[Any, ...]]] = {"Affixes": [], "Stems": []}
        for item, weight in self.lexicon.items():
            groups["Stems" if item.is_stem else "Affixes"].append((*item, float(f"{weight:.4g}")))
        units = f" on {self.options.units}" * ("units" in self.run.method.defaults)
        listed = {
            "No derivation fits {}": self.unparsed,
            "Best parses tie, and so teach nothing, for {}": self._outcome.get("tied", []),
        }
        return Exhibit(
            ["form", "category", "lf", "weight"],
            {name: rows for name, rows in groups.items() if rows},
            "The heaviest items come first.",
            unit="word",
            headlines=("lexicon", "word", "boundary"),
            facts=[
                counted(len(self.lexicon), "lexical item"),
                f"the {self.options.learner} learner{units}",
            ],
            drawings_title="Derivations",
            drawings=self._drawings(),
            grids=[_word_grid(title, words) for title, words in listed.items() if words],
        )

    def _drawings(self) -> list[dict[str, str]]:
        corpus, found = self.run.corpus, []
        distinct = {" ".join(morphs): line for line, morphs in enumerate(self.segmentation)}
        for word in self.unparsed:
            distinct.pop(word["word"], None)
        lines = [line for word, line in distinct.items() if word.count(" ") == 2]
        lines = lines if len(lines) >= _DERIVATIONS else list(distinct.values())
        for line in spread(np.array(sorted(lines)), _DERIVATIONS).tolist():
            if derivation := self._derivation(line):
                place = {"line": str(corpus.numbers[line]), "text": derivation.form}
                found.append({**place, "brief": derivation._repr_html_()})
        return found

    def _derivation(self, line: int) -> Derivation | None:
        readings = self.parse(written(self.run.corpus, line), _READINGS)
        meaning = (self.run.corpus.meanings or ())[line]
        return next((reading for reading in readings if reading.lf == meaning), None)

    @property
    def _learner(self) -> "LexiconLearner":
        return cast("LexiconLearner", self.run.learner)

    @cached_property
    def _findings(self) -> Findings:
        if self._learner.fingerprint != self.run.manifest.fingerprint:
            raise GramletError(
                f"{self.path} was begun by another release; finish it with `gramlet resume`"
            )
        return self._learner.findings([chain.state for chain in self.run.checkpoints.values()])

    @cached_property
    def _matches(self) -> Comparison | None:
        """Only against the gold of all examples: a part of it would miss good items."""
        corpus = self.run.corpus
        if not corpus.gold or len(corpus.gold.lines) < len(corpus):
            return None
        return compare(self.lexicon, gold_lexicon(self._learner.training.graph, corpus))

    @cached_property
    def _outcome(self) -> dict[str, Any]:
        """What run.json says of the lexicon and of the words that taught nothing."""
        if self.run.decided is not None:
            return self.record
        training, corpus, findings = self._learner.training, self.run.corpus, self._findings
        order, tied = training.order.tolist(), set(findings.undecided)

        def described(line: int) -> dict[str, Any]:
            word, meaning = written(corpus, line), (corpus.meanings or ())[line]
            return {"line": int(corpus.numbers[line]), "word": word, "lf": meaning}

        return {
            "examples": len(corpus),
            "items": len(findings.lexicon),
            "undecided": sum(word in tied for word in order),
            "tied": list(
                {w: described(line) for line, w in enumerate(order) if w in tied}.values()
            ),
            "unparsed": [
                described(line) | {"cause": training.why_not(line)}
                for line, word in enumerate(order)
                if not findings.parses[word]
            ],
        }


def _word_grid(title: str, words: list[dict[str, Any]]) -> Grid:
    rows = [list(map(str, word.values())) for word in words[:_TABULATED]]
    note = f"The first {_TABULATED}; run.json lists all." * (len(words) > _TABULATED)
    return Grid(
        title.format(counted(len(words), "word")), [list(words[0]), *rows], len(rows[0]), note
    )
