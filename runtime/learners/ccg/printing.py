"""Readings and forms as `gramlet parse` and `gramlet generate` print them."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from gramlet.runtime.data.catalogue import locate
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.sources import Source
from gramlet.runtime.files.text import read_batches
from gramlet.runtime.files.tsv import format_rows
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.inventory import Inventory
from gramlet.runtime.learners.ccg.lexicons.derivation import Derivation
from gramlet.runtime.learners.ccg.lexicons.grammar import MOST_LISTED, WordGrammar
from gramlet.runtime.learners.ccg.lexicons.lexicon import Item, Lexicon
from gramlet.runtime.learners.ccg.training import KNOWN, bound_entries
from gramlet.runtime.messages import counted, printable
from gramlet.runtime.runs.learner import Note, Printer
from gramlet.runtime.runs.options import Generating, Parsing

_USER = "a CCG lexicon"


def known_words(inventory: Inventory) -> WordGrammar:
    """Its entries, before any learning."""
    items = (Item(entry.form, *map(str, entry.sign)) for entry in inventory.entries)
    bound = bound_entries(inventory) if inventory.is_of_sentences else None
    lexicon = Lexicon(dict.fromkeys(items, KNOWN), bound)
    return WordGrammar(lexicon, inventory.start, inventory.combinators, inventory.units)


def lines_of(text: Source, reading: Reading) -> Iterator[list[str]]:
    """In batches, as they are."""
    reading.allow_only(("encoding",), _USER)
    if not isinstance(text, str):
        return iter([list(text)])  # type: ignore[arg-type]
    return read_batches(text if text == "-" else locate(text), reading.encoding)


@dataclass(frozen=True)
class DerivationPrinter(Printer):
    grammar: WordGrammar

    def parses(self, text: Source, reading: Reading, style: Parsing, note: Note) -> Iterator[str]:
        style.allow_only(("count", "json"), _USER)
        outcomes = []
        for word in filter(None, map(str.strip, chain.from_iterable(lines_of(text, reading)))):
            readings = self.grammar.parse(word, style.count or MOST_LISTED)
            total = self.grammar.count_readings(word)
            outcomes.append(bool(readings))
            if style.json:
                listed = [reading.to_data() for reading in readings]
                yield _json({"word": word, "count": total, "readings": listed})
            else:
                yield _listed(word, total, readings)
        if outcomes and not any(outcomes):
            raise GramletError("no word has a reading")

    def strings(self, style: Generating, note: Note) -> Iterator[str]:
        """The forms of a meaning, the best first."""
        style.allow_only(("lf", "count", "json", "trees"), _USER)
        if style.lf is None:
            raise GramletError(f"{_USER} generates from a meaning: add --lf, as in --lf 'plu(cat)'")
        most = style.count or MOST_LISTED
        if not (derivations := self.grammar.generate(style.lf, most + 1)):
            unknown = ", ".join(self.grammar.unknown_constants(style.lf))
            cause = unknown and f"the lexicon has no item for {unknown}"
            raise GramletError(
                f"no form means {style.lf}: {cause or 'its items do not combine so'}"
            )
        for derivation in derivations[:most]:
            if style.json:
                yield _json(derivation.to_data())
                continue
            texts = derivation.form, derivation.joined("-")
            row = format_rows([(*map(printable, texts), *_figures(derivation).values())])
            yield f"{row}{_drawn(derivation)}\n" if style.trees else row
        if style.count is None and len(derivations) > most:
            note(f"These are the first {most:,}; --count asks for more.")


def _listed(word: str, total: int, readings: list[Derivation]) -> str:
    more = f"; these are the first {len(readings):,}" * (total > len(readings))
    parts = [
        printable(f"{word}: {counted(total, 'reading') if total else 'no reading'}{more}") + "\n"
    ]
    for number, reading in enumerate(readings, 1):
        figures = "  ".join(map(" ".join, _figures(reading).items()))
        parts.append(f"\n{number}. {printable(reading.lf)}  {figures}\n")
        parts.append(_drawn(reading))
    return "".join(parts) + "\n"


def _figures(derivation: Derivation) -> dict[str, str]:
    figures = {"weight": derivation.weight, "probability": derivation.probability}
    return {name: f"{value:.6g}" for name, value in figures.items() if value is not None}


def _drawn(derivation: Derivation) -> str:
    return "".join(f"   {printable(line)}\n" for line in str(derivation).split("\n"))


def _json(data: object) -> str:
    return json.dumps(data, ensure_ascii=False) + "\n"
