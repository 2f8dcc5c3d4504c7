"""Reads the folders of format version 1 as the newest format has them. It writes nothing."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from gramlet.runtime.data.corpus import Cutting
from gramlet.runtime.data.examples import example_of
from gramlet.runtime.data.pairs import corpus_of_pairs
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.segmentation import Segmentation
from gramlet.runtime.files import results
from gramlet.runtime.files.text import read_lines
from gramlet.runtime.files.tsv import read_table
from gramlet.runtime.ir import storage
from gramlet.runtime.ir.validation import require
from gramlet.runtime.runs import archives
from gramlet.runtime.runs.archives import blaming
from gramlet.runtime.runs.options import Options
from gramlet.runtime.runs.schedule import Schedule

_OF_THE_SAMPLER = (
    *("sweeps", "burn_in", "thin", "chains", "init", "relabel", "anneal", "anneal_sweeps"),
    *("discount", "concentration"),
)  # the CCG learners recorded each other's options
CCG_FORMAT = "gramlet-ccg"

Contents = tuple[dict[str, Any], dict[str, Any]]  # run.json, and the arrays of each file


def adaptor_model(path: Path, record: dict[str, Any], parts: dict[str, Any]) -> Contents:
    """Its files hold as they are, also once it has been resumed. Any newer model is left alone."""
    with blaming(path / results.MANIFEST):
        if "header" not in parts["corpus.npz"]:
            parts["corpus.npz"]["header"] = _corpus_header(record, parts)
        if record["format_version"] > 1:
            return record, parts
        settings = dict(record["settings"])
        fixed = ("seed", "init", "relabel", "anneal", "anneal_sweeps")
        owner = json.dumps([record["files"], {key: settings[key] for key in fixed}], sort_keys=True)
        added = {
            "learner": "adaptor",
            "identity": hashlib.sha256(owner.encode()).hexdigest(),
            "keep_samples": bool(settings.pop("keep_samples")),
            "settings": _within_limits(settings),
        }
    return record | added, parts


def ccg_model(path: Path) -> Contents:
    """It kept no chains, so to go on with it is to make it again."""
    record = results.read_manifest(path, CCG_FORMAT, 1)
    with blaming(path / results.MANIFEST):
        settings = _within_limits(record["settings"])
        if settings["learner"] != "sampler":
            settings |= dict.fromkeys(_OF_THE_SAMPLER)
        if settings["learner"] != "belief":
            settings |= dict.fromkeys(["rate", "initial_weight", "passes"])
        if settings["learner"] == "gold":
            settings["units"] = "morphemes"
        schedule = Schedule.of(options := Options.among(settings))
        settings = vars(schedule.written_into(options)) | {"automatic": schedule.automatic}
        # A run that was stopped in Python, or that a plan made, may not have named its inputs.
        inputs = record.get("inputs") or {"corpus": {"name": "examples", "sha256": None}}
    with blaming(table := path / "model/examples.tsv"):
        rows = list(read_table(table))
        cells = [(row["word"], row["lf"], row["morphemes"]) for row in rows]
        digest = hashlib.sha256("\n".join(map("\t".join, cells)).encode()).hexdigest()
        require(inputs["corpus"]["sha256"] in (digest, None), "its hash is not the one in run.json")
        numbers = [int(row["line"]) for row in rows]
        require(numbers == sorted(set(numbers)), "its line numbers are out of order")
        corpus = corpus_of_pairs("", [example_of(*row) for row in cells], numbers)
    with blaming(path / "segmentation.txt"):
        cut = Segmentation.of(read_lines(path / "segmentation.txt"))
        require(np.array_equal(cut.codes, corpus.text.codes), "it does not spell the run's words")
    parts = {
        "grammar.npz": archives.read_arrays(path / "model/inventory.npz"),
        "corpus.npz": archives.corpus_arrays(corpus, corpus.filled()),
        "segmentation.npz": {"starts": np.packbits(cut.starts)},
    }
    added = {"learner": settings["learner"], "settings": settings, "reading": {}, "inputs": inputs}
    return record | added | {"utterances": len(corpus)}, parts


def _corpus_header(record: dict[str, Any], parts: dict[str, Any]) -> np.ndarray:
    """The corpus took its alphabet from the tables, and its marks from the grammar."""
    grammar: Any = storage.grammar_from_arrays(parts["grammar.npz"], "model/grammar.npz")
    units = storage.tables_from_arrays(parts["tables.npz"], "model/tables.npz").units
    cutting = Cutting(Reading.among(record["reading"]).kind, grammar.marks, grammar.edges)
    alphabet = units[: int(parts["corpus.npz"]["alphabet_size"])]
    return archives.packed(archives.CorpusHeader(cutting, alphabet))


def _within_limits(settings: dict[str, Any]) -> dict[str, Any]:
    """Values that were recorded as asked, although they had no effect."""
    if concentration := settings["concentration"]:
        settings = settings | {"concentration": min(max(concentration, 1e-12), 1e12)}
    return settings | ({"anneal_sweeps": 0} if settings["anneal"] == 1 else {})
