"""What the shared commands do for a CCG inventory or model. Importing it loads no kernel."""

import json as json_module
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from cyclopts import Parameter

from gramlet.cli.options import CCG
from gramlet.cli.summary import INTERRUPTED, print_scores, say
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.messages import counted, printable

if TYPE_CHECKING:
    from gramlet.api.ccg import Model
    from gramlet.runtime.ir.inventory import Inventory
    from gramlet.runtime.learners.ccg.lexicons.derivation import Derivation
    from gramlet.runtime.learners.ccg.lexicons.grammar import WordGrammar

_LISTED = 10  # unparsed words; run.json has them all
_SCORES_SHOWN = ("lexicon", "word", "token", "boundary")
_PASSED_ON = ("encoding", "overwrite", "jobs", "scheduler", "progress")
# The options of adaptor grammars, each with the value that says it was not given.
_FOREIGN = {"segment": (), "gold": None, "samples": None, "format": None, "boundary": None}
_FOREIGN |= {"ignore": (), "speakers": ()}


@Parameter(name="*", group=CCG)
@dataclass
class LearnerOptions:
    """
    Parameters
    ----------
    learner
        sampler (the default); belief, the paper's Algorithm 1; or gold, from the morphemes column.
    folds
        Also test recognition and generation, by cross-validation in so many parts.
    rate
        The belief learner's learning rate. Default: 0.01.
    initial_weight
        Its belief in an item that is new. Default: 0.1.
    passes
        Its passes over the table. Default: until one adds no item.
    """

    learner: Literal["sampler", "belief", "gold"] | None = None
    folds: int | None = None
    rate: float | None = None
    initial_weight: float | None = None
    passes: int | None = None


def is_model(subject: str) -> bool:
    from gramlet.runtime.learners.ccg import kinds

    return kinds.is_model(subject)


def is_lexicon(subject: str, encoding: str | None = None) -> bool:
    from gramlet.runtime.learners.ccg import kinds

    return kinds.is_model(subject) or kinds.is_lexicon(subject, encoding)


def run(
    grammar: str, table: str, output: str, set: Mapping[str, str], options: Mapping[str, Any]
) -> int:
    """`options` are all the other ones of `gramlet run`, by name; None if not given."""
    from gramlet.api.ccg import fit
    from gramlet.runtime.learners.ccg.options import Options

    if given := [name for name, unset in _FOREIGN.items() if options.get(name, unset) != unset]:
        raise GramletError(
            f"--{given[0]} is for adaptor grammars, and {grammar} is a CCG inventory"
        )
    names = (*_PASSED_ON, *(field.name for field in fields(Options)))
    chosen = {name: options[name] for name in names if options.get(name) is not None}
    return _conclude(fit(grammar, table, output, set=set, **chosen), bool(options.get("progress")))


def resume(
    folder: str,
    sweeps: int | None,
    *,
    jobs: int | None,
    progress: bool,
    scheduler: str | None = None,
) -> int:
    from gramlet.api.ccg import resume

    return _conclude(
        resume(folder, sweeps, jobs=jobs, scheduler=scheduler, progress=progress), progress
    )


def parse(
    subject: "str | Inventory", lines: Iterable[str], count: int | None, *, json: bool = False
) -> int:
    """Every reading of each line's word. Fails only if no word has one."""
    from gramlet.runtime.learners.ccg.lexicons.grammar import MOST_LISTED

    grammar, outcomes = _grammar(subject), []
    for word in filter(None, map(str.strip, lines)):
        readings = grammar.parse(word, count or MOST_LISTED)
        total = grammar.count_readings(word)
        outcomes.append(bool(readings))
        if json:
            _print_json({"word": word, "count": total, "readings": [r.to_data() for r in readings]})
            continue
        more = f"; these are the first {len(readings):,}" * (total > len(readings))
        print(printable(f"{word}: {counted(total, 'reading') if total else 'no reading'}{more}"))
        for number, reading in enumerate(readings, 1):
            print(f"\n{number}. {printable(reading.lf)}  weight {reading.weight:.6g}")
            _draw(reading)
        print(flush=True)
    return int(bool(outcomes) and not any(outcomes))


def generate(
    subject: "str | Inventory", lf: str | None, count: int | None, *, trees: bool, json: bool
) -> int:
    """The forms of a meaning, heaviest first."""
    from gramlet.runtime.files.tsv import write_rows
    from gramlet.runtime.learners.ccg.lexicons.grammar import MOST_LISTED

    if lf is None:
        raise GramletError(
            "a CCG lexicon generates from a meaning: add --lf, as in --lf 'plu(cat)'"
        )
    grammar, most = _grammar(subject), count or MOST_LISTED
    derivations = grammar.generate(lf, most + 1)
    if not derivations:
        unknown = ", ".join(grammar.unknown_constants(lf))
        cause = (
            f"the lexicon has no item for {unknown}" if unknown else "its items do not combine so"
        )
        raise GramletError(f"no form means {lf}: {cause}")
    for derivation in derivations[:most]:
        if json:
            _print_json(derivation.to_data())
            continue
        texts = derivation.form, "-".join(derivation.morphs)
        write_rows(sys.stdout, [(*map(printable, texts), f"{derivation.weight:.6g}")])
        if trees:
            _draw(derivation)
            print()
    if count is None and len(derivations) > most:
        _note(f"These are the first {most:,}; --count asks for more.")
    return 0


def segment(folder: str, batches: Iterable[list[str]], separator: str) -> None:
    """Line for line, each word cut as in its heaviest reading."""
    grammar, words, failures = _grammar(folder), 0, 0
    for lines in batches:
        rows = [line.split() for line in lines]
        found = iter(grammar.segment_all(word for row in rows for word in row))
        for row in rows:
            morphs = [next(found) for _ in row]
            print(*(separator.join(cut) or word for cut, word in zip(morphs, row, strict=True)))
            words, failures = words + len(row), failures + morphs.count([])
        sys.stdout.flush()
    if failures:
        _note(f"{failures:,} of {words:,} words have no reading and passed through uncut")


def evaluate(predicted: str, gold: str, *, json: bool, encoding: str | None) -> None:
    from gramlet.api.ccg import compare

    comparison = compare(predicted, gold, encoding=encoding)
    if json:
        print(json_module.dumps(comparison.to_data(), indent=2))
        return
    parts = {"lexicon": comparison.total, "stems": comparison.stems, "affixes": comparison.affixes}
    print_scores({name: part.score for name, part in parts.items()})
    print(f"\n{'':21}{'items':>9}{'gold':>8}{'exact':>8}{'near':>8}{'LF':>8}")
    for name, part in parts.items():
        print(f"  {name:20}" + "".join(f"{number:8}" for number in vars(part).values()))


def _grammar(subject: "str | Inventory") -> "WordGrammar":
    from gramlet.api.ccg import known, load

    if isinstance(subject, str):
        return load(subject)
    if not subject.entries:
        raise GramletError(
            "this inventory has no entries, so it knows no words yet; "
            "learn a lexicon with `gramlet run GRAMMAR TABLE -o DIR`, and name DIR here"
        )
    return known(subject)


def _conclude(model: "Model", shown: bool) -> int:
    if shown:
        _show(model)
    if unparsed := model.unparsed:
        _note(f"No derivation fits {len(unparsed):,} of {model.record['examples']:,} words:")
        for row in unparsed[:_LISTED]:
            _note(f"  line {row['line']}: {row['word']}, {row['lf']}: {row['cause']}")
        if len(unparsed) > _LISTED:
            _note(f'  ... and the others under "unparsed" in {Path(model.path or "", "run.json")}')
    if not model.finished:
        _note(f"Stopped. {model.path} holds the results so far; `gramlet resume` finishes the run.")
        return INTERRUPTED
    if shown:
        _note(f"Wrote {Path(model.path or '', 'lexicon.tsv')}.")
    return 0


def _show(model: "Model") -> None:
    from gramlet.runtime.data.scores import Score

    stems = sum(item.is_stem for item in model.lexicon)
    print(f"Lexicon: {counted(stems, 'stem')}, {len(model.lexicon) - stems:,} other items")
    cut = list(dict.fromkeys("-".join(morphs) for morphs in model.segmentation if morphs[1:]))
    print(f"  {printable('  '.join(islice(cut[:: max(len(cut) // 6, 1)], 6)))}")
    if undecided := model.record.get("undecided"):
        print(f"  Best parses tie, and so teach nothing, for {counted(undecided, 'word')}")
    if model.scores:
        print("Scores")
        print_scores({name: score for name, score in model.scores.items() if name in _SCORES_SHOWN})
    for name, test in model.record.get("folds", {}).items():
        print(f"{name.capitalize()} of held-out words, in {model.options.folds} folds")
        print_scores({"mean": Score(**test["mean"]), "deviation": Score(**test["deviation"])})


def _draw(derivation: "Derivation") -> None:
    for line in str(derivation).split("\n"):
        print(f"   {printable(line)}")


def _print_json(data: object) -> None:
    print(json_module.dumps(data, ensure_ascii=False), flush=True)


def _note(message: str) -> None:
    say(printable(message))
