"""The contents of the page about a run of an adaptor grammar."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

import numpy as np

from gramlet.runtime.data.segmentation import gather
from gramlet.runtime.engine.analyses import Analyses
from gramlet.runtime.files.tsv import format_rows
from gramlet.runtime.messages import counted
from gramlet.runtime.runs import stored
from gramlet.runtime.runs.outcome import Outcome
from gramlet.runtime.runs.trace import trace_header
from gramlet.runtime.studies.reports import listings, plots
from gramlet.runtime.studies.reports.page import provenance, run_title
from gramlet.runtime.studies.reports.sampling import sampling_parts
from gramlet.runtime.studies.reports.traces import Trace, read_trace

_TREES = 6
_TREE_UNITS = (10, 22)  # long enough to have structure, and short enough to fit the page
_LONGEST_TREE = 300


def contents(outcome: Outcome) -> dict[str, Any]:
    folder, settings = outcome.folder, outcome.settings
    vote = f"a vote over {counted(outcome.kept_samples, 'sample')}"
    return {
        "title": run_title(folder.manifest),
        "facts": [
            counted(len(folder.lines), "utterance"),
            f"{counted(settings.chains, 'chain')} of {counted(min(outcome.sweeps), 'sweep')}",
            vote if outcome.kept_samples else "each chain's latest state",
        ],
        "finished": outcome.finished,
        **sampling_parts(_trace(outcome), settings.burn_in),
        **_scores(outcome),
        **_lexicons(outcome),
        "drawings": _trees(outcome),
        "utterances": _utterances(outcome),
        "shading": "the share of samples that cut there",
        "provenance": provenance(folder.manifest),
    }


def _trace(outcome: Outcome) -> Trace:
    """From the checkpoints, since a run that was killed or is under way has no trace.tsv."""
    folder = outcome.folder
    header = format_rows([trace_header(folder.tables, bool(outcome.scorer))])
    with stored.reading(folder.path / "model"):
        return read_trace((header + b"".join(folder.chains.trace()).decode()).splitlines())


def _scores(outcome: Outcome) -> dict[str, Any]:
    scorer = outcome.scorer
    if not (scorer and outcome.scores):
        return {}
    scores = {name: asdict(score) for name, score in outcome.scores.items()}
    predicted = scorer.beside_reference(outcome.segmentation.starts)
    return {
        "headlines": {f"{name} F": scores[name]["f"] for name in ("token", "boundary", "type")},
        "scores": [listings.score_grid(scores)],
        "mistakes": listings.mistake_grids(predicted, scorer.reference),
    }


def _lexicons(outcome: Outcome) -> dict[str, Any]:
    groups = defaultdict(list)
    for symbol, form, count in outcome.lexicon:
        groups[symbol].append((form, count))
    # The symbols at which output is cut come first.
    names = sorted(groups, key=lambda name: name not in outcome.folder.grammar.segments)
    counts = {name: [count for _, count in groups[name]] for name in names[: len(plots.COLOURS)]}
    segments = {"found": list(outcome.segmentation.counts().values())}
    if outcome.scorer:
        segments["gold"] = list(outcome.scorer.reference.counts().values())
    drawn = {"Frequency by rank: adapted symbols": counts, "Frequency by rank: segments": segments}
    return {
        "lexicon": {
            "columns": ["form", "count"],
            "groups": listings.lexicons({name: groups[name] for name in names}),
        },
        "lexicon_note": "How often each form stands in the last sample of the most probable chain.",
        "frequencies": [
            plots.rank_frequency(title, lines) for title, lines in drawn.items() if lines
        ],
    }


def _trees(outcome: Outcome) -> list[dict[str, Any]]:
    folder = outcome.folder
    lengths = np.diff(folder.corpus.offsets)[folder.lines]
    misfit = np.abs(lengths - lengths.clip(*_TREE_UNITS))
    fitting = (misfit <= np.sort(misfit)[:_TREES][-1]) & (lengths <= _LONGEST_TREE)
    analyses = Analyses(folder.tables, outcome.ranked[0].state)
    symbols = {*folder.grammar.adaptors, *folder.grammar.segments}
    return [
        {
            "caption": f"line {folder.corpus.numbers[folder.lines[node]]}",
            "brief": (tree := analyses.tree(node)).only(symbols).svg(),
            "full": tree.svg(),
        }
        for node in listings.spread(np.flatnonzero(fitting), _TREES).tolist()
    ]


def _utterances(outcome: Outcome) -> dict[str, Any]:
    corpus, found = outcome.folder.corpus, outcome.segmentation
    gold, has_gold = np.zeros_like(found.starts), np.zeros(len(corpus), bool)
    if corpus.gold and outcome.scorer:
        has_gold[corpus.gold.lines] = True
        gold[gather(found.offsets, np.flatnonzero(has_gold))[0]] = outcome.scorer.reference.starts
    lines = listings.lines_to_show(outcome.folder.lines, found)
    parts = listings.shaded(found, outcome.shares(), gold, lines)
    rows = zip(corpus.numbers[lines].tolist(), parts, has_gold[lines].tolist(), strict=True)
    return {"size": len(outcome.folder.lines), "rows": list(rows)}
