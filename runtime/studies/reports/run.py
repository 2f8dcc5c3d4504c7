"""The contents of the page about a run, whatever its learner."""

import shlex
from typing import Any

import numpy as np

from gramlet.runtime.data.scores import Gold
from gramlet.runtime.data.segmentation import gather
from gramlet.runtime.messages import counted
from gramlet.runtime.runs.archives import blaming
from gramlet.runtime.runs.model import TEST, Exhibit, Model
from gramlet.runtime.studies.reports import listings, plots
from gramlet.runtime.studies.reports.page import provenance, run_title
from gramlet.runtime.studies.reports.sampling import sampling_parts, title_of
from gramlet.runtime.studies.reports.traces import read_trace
from gramlet.runtime.studies.tabulation import heading


def contents(model: Model) -> dict[str, Any]:
    exhibit, schedule = model.exhibit(), model.run.schedule
    facts = [counted(len(model.run.lines), exhibit.unit), *exhibit.facts]
    if model.options.sweeps:
        made = f"{counted(schedule.chains, 'chain')} of {counted(min(model.sweeps), 'sweep')}"
        facts += [made, model.basis()]
    gold = _nearest_gold(model)
    if gold and len(gold.lines) < len(model.run.corpus.filled()):
        facts.append(f"the scores cover {counted(len(gold.lines), exhibit.unit)} with gold")
    if model.run.known:
        facts.append(f"{counted(len(model.run.known), 'known line')}, left out of the scores")
    return {
        "title": run_title(model.record),
        "facts": facts,
        "finished": model.finished,
        "exhibit": exhibit,
        **_learning(model),
        **_scores(model, exhibit, gold),
        **_lexicons(model, exhibit),
        "utterances": _utterances(model, gold),
        "provenance": provenance(model.record),
    }


def _learning(model: Model) -> dict[str, Any]:
    with blaming(model.path / "trace.tsv"):
        trace = read_trace(model.trace_lines())
    if model.options.sweeps:
        schedule, folder = model.run.schedule, shlex.quote(model.path.resolve().name)
        more = f" --sweeps {max(2 * schedule.sweeps, 40)}" * model.finished
        longer = f"run `gramlet resume {folder}{more}`"
        return sampling_parts(trace, schedule.burn_in, model.run.learner.peers(), longer)
    curves = [
        plots.by_sweep(title_of(name), [list(series.values())], 0, x="pass")
        for name, series in trace.items()
    ]
    return {"curves": curves}


def _scores(model: Model, exhibit: Exhibit, gold: Gold | None) -> dict[str, Any]:
    parts: dict[str, Any] = {"scores": model.score_grids()}
    if gold and model.scores:
        predicted = model.cut_text.take(gold.lines)
        of_words = model.options.format in ("morphs", "wordlist")
        of_words |= len(gold.lines) < len(model.run.lines) and not model.run.corpus.meanings
        names = ("bpr", *exhibit.headlines[:2]) if of_words else exhibit.headlines
        shown = (name for name in names if name in model.scores)
        parts["headlines"] = {heading(f"{name}_f"): model.scores[name].f for name in shown}
        parts["mistakes"] = listings.mistake_grids(predicted, predicted.cut_at(gold.starts))
    if tested := model.test_scores:
        name = next((name for name in exhibit.headlines if name in tested), next(iter(tested)))
        parts.setdefault("headlines", {})[heading(f"{TEST}_{name}_f")] = tested[name].f
    return parts


def _lexicons(model: Model, exhibit: Exhibit) -> dict[str, Any]:
    columns, first = exhibit.lexicon_columns, list(exhibit.lexicons)[: len(plots.COLOURS)]
    entries = {name: [row[-1] for row in exhibit.lexicons[name]] for name in first}
    segments = {"found": [row.count for row in model.word_counts if row.count]}
    if model.scorer:
        segments["gold"] = list(model.scorer.gold_counts.values())
    drawn = {"Frequency by rank: the lexicon": entries, "Frequency by rank: segments": segments}
    return {
        "lexicon": listings.entries(
            columns, len(columns) - 1, exhibit.lexicons, listings.MOST_ENTRIES
        ),
        "words": listings.words(model),
        "rules": listings.rules(model),
        "frequencies": [
            plots.rank_frequency(title, lines) for title, lines in drawn.items() if lines
        ],
    }


def _nearest_gold(model: Model) -> Gold | None:
    """For each line with gold, the analysis that the output comes nearest to."""
    if not (gold := model.run.gold):
        return None
    positions, offsets = gather(model.cut_text.offsets, gold.lines)
    faults = np.add.reduceat(
        model.cut_text.starts[positions] != gold.starts, offsets[:-1], dtype=int
    )
    ranked = np.lexsort((faults, gold.lines))
    nearest = ranked[np.unique(gold.lines[ranked], return_index=True)[1]]
    return Gold(gold.lines[nearest], gold.starts[gather(offsets, nearest)[0]])


def _utterances(model: Model, nearest: Gold | None) -> dict[str, Any]:
    corpus, found = model.run.corpus, model.cut_text
    gold, has_gold = np.zeros_like(found.starts), np.zeros(len(corpus), bool)
    if nearest:
        has_gold[nearest.lines] = True
        gold[gather(found.offsets, nearest.lines)[0]] = nearest.starts
    listed = model.run.lines
    if corpus.meanings:  # equal examples are analysed alike, so each is listed once
        examples = list(zip(found, corpus.meanings, strict=True))
        listed = np.sort(list({examples[line]: line for line in listed[::-1].tolist()}.values()))
    lines = listings.lines_to_show(listed, found)
    parts = listings.shaded(found, model.shares(), gold, lines)
    columns = [corpus.numbers[lines].tolist(), list(parts), has_gold[lines].tolist()]
    if corpus.meanings:
        columns.append([corpus.meanings[line] for line in lines.tolist()])
    return {"size": len(listed), "rows": list(zip(*columns, strict=True))}
