"""One run of a learner: its lexicon, its segmentation, and the record of how it went."""

from dataclasses import asdict, dataclass
from typing import Any

from gramlet.runtime.data.examples import Example, Examples
from gramlet.runtime.data.scores import Score
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.inventory import Inventory
from gramlet.runtime.learners.ccg.comparison import compare
from gramlet.runtime.learners.ccg.cuts import CutScorer, cuts_of
from gramlet.runtime.learners.ccg.folds import check_folds, cross_validate
from gramlet.runtime.learners.ccg.learning import learn, lexicon_of, task_for
from gramlet.runtime.learners.ccg.lexicons.lexicon import Lexicon
from gramlet.runtime.learners.ccg.options import Options
from gramlet.runtime.learners.ccg.signs.graph import SignGraph
from gramlet.runtime.learners.ccg.task import Outcome, Task, Watchers
from gramlet.runtime.runs.driver import Observer


@dataclass(frozen=True)
class Training:
    """What a run read, and how it went word by word and sweep by sweep."""

    examples: Examples
    segmentation: list[list[str]]  # per example
    trace: list[dict[str, float]]


@dataclass(frozen=True)
class Run:
    inventory: Inventory
    lexicon: Lexicon
    record: dict[str, Any]  # the contents of run.json
    training: Training


def run_learner(
    inventory: Inventory,
    examples: Examples,
    options: Options,
    observe: Observer | None,
    jobs: int | None,
) -> Run:
    check_folds(examples, options.folds)
    graph = SignGraph(inventory)
    task = task_for(graph, examples, options)
    scorer = CutScorer(examples, task.order) if examples.with_gold() else None
    outcome = learn(task, options, Watchers(observe, scorer.traced if scorer else None), jobs)
    unparsed = _unparsed(examples, task, outcome)
    record = {
        "status": "finished" if outcome.finished else "interrupted",
        "settings": asdict(options),
        "examples": len(examples),
        "items": len(outcome.lexicon),
        "undecided": outcome.undecided,
        **(_scores(graph, examples, scorer, outcome) if scorer else {}),
        "chains": _chains(outcome, scorer),
        "unparsed": unparsed,
    }
    if options.folds and outcome.finished:
        record |= _folds(graph, examples, options, jobs)
    segmentation = [
        row.pieces(cuts_of(outcome.parses[problem], len(row.letters)))
        for row, problem in zip(examples.rows, task.order.tolist(), strict=True)
    ]
    return Run(inventory, outcome.lexicon, record, Training(examples, segmentation, outcome.trace))


def _unparsed(examples: Examples, task: Task, outcome: Outcome) -> list[dict[str, Any]]:
    found = []
    for number, (row, problem) in enumerate(zip(examples.rows, task.order.tolist(), strict=True)):
        if not outcome.parses[problem]:
            place = {"line": examples.lines[number], "word": row.word, "lf": str(row.meaning)}
            found.append({**place, "cause": _cause(task, problem, row)})
    if len(found) == len(examples):
        raise GramletError(
            f"{examples.place(0)}: no derivation fits this word or any other: {found[0]['cause']}"
        )
    return found


def _cause(task: Task, problem: int, row: Example) -> str:
    _, cuts, meaning = task.problems[problem]
    units, constants = len(cuts) - 1, len(row.meaning.constants())
    if not meaning.roots:
        return f"the types and entries cannot build {row.meaning} as {task.graph.inventory.start}"
    if units < constants:
        return f"{constants} constants need {constants} units, and it has {units}"
    return "the entries or the spelling grammar allow no way to cut it"


def _scores(
    graph: SignGraph, examples: Examples, scorer: CutScorer, outcome: Outcome
) -> dict[str, Any]:
    """A lexicon is scored only against the gold of all examples: a part would miss good items."""
    scores = _as_data(scorer.scores(outcome.parses))
    if len(examples.with_gold()) < len(examples):
        return {"scores": scores}
    comparison = compare(outcome.lexicon, lexicon_of(graph, examples, Options("gold")))
    return {
        "scores": _as_data({"lexicon": comparison.score}) | scores,
        "matches": comparison.to_data(),
    }


def _chains(outcome: Outcome, scorer: CutScorer | None) -> list[dict[str, Any]]:
    last = {row["chain"]: row for row in outcome.trace}
    return [
        {
            "chain": number,
            "sweeps": row["sweep"],
            "log_probability": row["log_probability"],
            **({"scores": _as_data(scorer.scores(parses))} if scorer else {}),
        }
        for number, parses in outcome.chains.items()
        if (row := last.get(number))
    ]


def _folds(
    graph: SignGraph, examples: Examples, options: Options, jobs: int | None
) -> dict[str, Any]:
    try:
        tests = cross_validate(graph, examples, options, jobs)
    except KeyboardInterrupt:  # the lexicon of the whole table is worth keeping
        return {"status": "interrupted"}
    return {"folds": {name: test.to_data() for name, test in tests.items()}}


def _as_data(scores: dict[str, Score]) -> dict[str, dict[str, float]]:
    return {name: score.as_json() for name, score in scores.items()}
