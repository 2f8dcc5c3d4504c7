"""The contents of the page about a run of a CCG learner."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from gramlet.runtime.data.examples import Example
from gramlet.runtime.data.segmentation import Segmentation
from gramlet.runtime.files.text import read_lines
from gramlet.runtime.learners.ccg.folder import read_model, read_training
from gramlet.runtime.learners.ccg.lexicons.derivation import Derivation
from gramlet.runtime.learners.ccg.lexicons.grammar import WordGrammar
from gramlet.runtime.learners.ccg.lexicons.lexicon import Lexicon
from gramlet.runtime.learners.ccg.options import Options
from gramlet.runtime.learners.ccg.run import Training
from gramlet.runtime.messages import counted
from gramlet.runtime.runs import stored
from gramlet.runtime.studies.rendering import Grid
from gramlet.runtime.studies.reports import listings, plots
from gramlet.runtime.studies.reports.page import provenance, run_title
from gramlet.runtime.studies.reports.sampling import sampling_parts, title_of
from gramlet.runtime.studies.reports.traces import Trace, read_trace

MOST_WORDS = 2000  # each is parsed for its shading
_READINGS = 200
_DERIVATIONS = 6
_UNPARSED = 50


def contents(path: Path) -> dict[str, Any]:
    inventory, lexicon, record = read_model(path)
    training, options = read_training(path), Options(**record["settings"])
    with stored.reading(path / "trace.tsv"):
        trace = read_trace(read_lines(path / "trace.tsv"))
    with stored.reading(path / "segmentation.txt"):
        pairs = zip(training.examples.rows, training.segmentation, strict=True)
        if any(row.word != "".join(morphs) for row, morphs in pairs):
            raise ValueError("it does not spell the words of the run")
    facts = [counted(len(training.examples), "word"), counted(len(lexicon), "lexical item")]
    facts.append(
        f"the {options.learner} learner" + f" on {options.units}" * (options.learner != "gold")
    )
    return {
        "title": run_title(record),
        "facts": facts,
        "finished": record["status"] == "finished",
        **_learning(trace, options),
        **_scores(record, training),
        **_lexicons(lexicon, training),
        **_words(WordGrammar(lexicon, inventory.start), training),
        "unparsed": _unparsed(record.get("unparsed", [])),
        "shading": "the cut's share of the weight of all derivations of the word and its meaning",
        "provenance": provenance(record),
        "is_ccg": True,
    }


def _learning(trace: Trace, options: Options) -> dict[str, Any]:
    if options.learner == "sampler":
        return sampling_parts(trace, options.schedule().burn_in)
    curves = [
        plots.by_sweep(title_of(name), [list(series.values())], 0, x="pass")
        for name, series in trace.items()
    ]
    return {"curves": curves}


def _scores(record: dict[str, Any], training: Training) -> dict[str, Any]:
    held_out = {f"held-out {name}": test["mean"] for name, test in record.get("folds", {}).items()}
    scores = record.get("scores", {}) | held_out
    parts: dict[str, Any] = {"scores": [listings.score_grid(scores)]} if scores else {}
    if numbers := training.examples.with_gold():
        rows = training.examples.rows
        gold = Segmentation.of(" ".join(_gold(rows[number])) for number in numbers)
        found = Segmentation.of(" ".join(training.segmentation[number]) for number in numbers)
        parts["mistakes"] = listings.mistake_grids(found, gold)
    labels = {"lexicon": "lexicon F", "word": "words cut right", "boundary": "boundary F"}
    return parts | {
        "headlines": {labels[name]: scores[name]["f"] for name in labels if name in scores}
    }


def _lexicons(lexicon: Lexicon, training: Training) -> dict[str, Any]:
    groups: dict[str, list[tuple[Any, ...]]] = {"Affixes": [], "Stems": []}
    for item, weight in lexicon.items():
        groups["Stems" if item.is_stem else "Affixes"].append((*item, float(f"{weight:.4g}")))
    cuts = {"found": training.segmentation, "gold": list(map(_gold, training.examples.rows))}
    counts = {
        name: Counter(morph for word in words for morph in word) for name, words in cuts.items()
    }
    lines = {name: list(counter.values()) for name, counter in counts.items() if counter}
    return {
        "lexicon": {
            "columns": ["form", "category", "lf", "weight"],
            "groups": listings.lexicons({name: rows for name, rows in groups.items() if rows}),
        },
        "lexicon_note": "The heaviest items come first.",
        "frequencies": [plots.rank_frequency("Frequency by rank: morphs", lines)],
    }


def _words(grammar: WordGrammar, training: Training) -> dict[str, Any]:
    """Each distinct example once, where it first stands."""
    examples = training.examples
    firsts = np.sort(list({row: n for n, row in reversed(list(enumerate(examples.rows)))}.values()))
    numbers = listings.spread(firsts, MOST_WORDS).tolist()
    rows = [examples.rows[number] for number in numbers]
    found = Segmentation.of(" ".join(training.segmentation[number]) for number in numbers)
    gold = Segmentation.of(" ".join(_gold(row) or [row.word]) for row in rows)
    readings = [_readings(grammar, row) for row in rows]
    shares = np.concatenate(list(map(_shares, rows, readings)))
    parts = listings.shaded(found, shares, gold.starts, np.arange(len(rows)))
    listed = [
        (examples.lines[number], cuts, bool(row.morphemes), str(row.meaning))
        for number, cuts, row in zip(numbers, parts, rows, strict=True)
    ]
    best = {examples.lines[n]: each[0] for n, each in zip(numbers, readings, strict=True) if each}
    return {"utterances": {"size": len(firsts), "rows": listed}, "drawings": _derivations(best)}


def _readings(grammar: WordGrammar, row: Example) -> list[Derivation]:
    meaning = str(row.meaning)
    return [reading for reading in grammar.parse(row.word, _READINGS) if reading.lf == meaning]


def _shares(row: Example, readings: list[Derivation]) -> np.ndarray:
    shares = np.zeros(len(row.word))
    for reading in readings:
        shares[np.cumsum([0, *map(len, reading.morphs[:-1])])] += reading.weight
    return shares / (shares[0] or 1)


def _derivations(best: dict[int, Derivation]) -> list[dict[str, Any]]:
    lines = [line for line, derivation in best.items() if len(derivation.items) == 3]
    lines = lines if len(lines) >= _DERIVATIONS else list(best)
    return [
        {"caption": f"line {line}", "brief": best[line]._repr_html_()}
        for line in listings.spread(np.array(lines), _DERIVATIONS).tolist()
    ]


def _unparsed(words: list[dict[str, Any]]) -> Grid | None:
    columns = ["line", "word", "lf", "cause"]
    rows = [[str(word[column]) for column in columns] for word in words[:_UNPARSED]]
    note = f"The first {_UNPARSED}; run.json lists all." * (len(words) > _UNPARSED)
    title = f"No derivation fits {counted(len(words), 'word')}"
    return Grid(title, [columns, *rows], len(columns), note) if words else None


def _gold(row: Example) -> list[str]:
    return row.pieces(row.morphemes or ())
