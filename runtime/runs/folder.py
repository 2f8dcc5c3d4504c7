"""The folder of a run: all that is needed to go on with it, or to apply what it learned."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from gramlet.runtime.data.corpus import Corpus, Cutting
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.engine.analyses import Analyses
from gramlet.runtime.files import results
from gramlet.runtime.files.atomic import PARTIAL
from gramlet.runtime.ir import storage
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.tables import Tables
from gramlet.runtime.runs import stored
from gramlet.runtime.runs.chains import ChainFiles
from gramlet.runtime.runs.job import Checkpoint, Job
from gramlet.runtime.runs.settings import Settings

FORMAT, VERSION = "gramlet-model", 1
_PARTS = ("grammar.npz", "tables.npz", "corpus.npz")  # written once, and hashed in the manifest
_RUN_KEYS = ("seed", "init", "relabel", "anneal", "anneal_sweeps")  # what no resumption changes


@dataclass(eq=False)
class ModelFolder:
    path: Path
    grammar: Grammar
    tables: Tables
    corpus: Corpus
    lines: np.ndarray  # the lines of the corpus that the chains analyse
    reading: Reading
    settings: Settings
    manifest: dict[str, Any]  # at least "inputs", and in "settings" those that shaped the grammar

    def create(self, *, overwrite: bool) -> None:
        with results.new_result(self.path, overwrite=overwrite) as staging:
            model = staging / "model"
            model.mkdir()
            stored.write_arrays(model / "grammar.npz", storage.grammar_to_arrays(self.grammar))
            stored.write_arrays(model / "tables.npz", storage.tables_to_arrays(self.tables))
            stored.write_arrays(model / "corpus.npz", stored.corpus_arrays(self.corpus, self.lines))
            self.manifest["files"] = {part: sha256(model / part) for part in _PARTS}
            results.write_manifest(staging, FORMAT, VERSION, self._contents("running"))

    @classmethod
    def open(cls, path: Path) -> Self:
        manifest, model = results.read_manifest(path, FORMAT, VERSION), path / "model"
        with stored.reading(path / results.MANIFEST), _as_damage():
            settings = _settings(manifest["settings"])
            reading, name = Reading(**manifest["reading"]), manifest["inputs"]["corpus"]["name"]
            hashes = {part: manifest["files"][part] for part in _PARTS}
        for part, expected in hashes.items():
            with stored.reading(model / part):
                if sha256(model / part) != expected:
                    raise ValueError(f"its hash is not the one in {results.MANIFEST}")
        grammar, tables = _grammar_and_tables(model / "grammar.npz", model / "tables.npz")
        with stored.reading(model / "corpus.npz"):
            cutting = Cutting(reading.kind, grammar.marks, grammar.edges)
            arrays = stored.read_arrays(model / "corpus.npz")
            corpus, lines = stored.corpus_from(arrays, str(name), cutting, tables.units)
        return cls(path, grammar, tables, corpus, lines, reading, settings, manifest)

    @cached_property
    def chains(self) -> ChainFiles:
        settings = {key: getattr(self.settings, key) for key in _RUN_KEYS}
        run = json.dumps([self.manifest["files"], settings], sort_keys=True)
        identity = hashlib.sha256(run.encode()).hexdigest()
        size, scored = len(self.corpus.text.codes), self.corpus.gold is not None
        return ChainFiles(self.path / "model", identity, size, scored)

    def checkpoints(self) -> dict[int, Checkpoint]:
        """By number, those of the chains that have begun."""
        found = {}
        for number in range(1, self.settings.chains + 1):
            if checkpoint := self.chains.checkpoint(number):
                found[number] = checkpoint
            elif self.manifest.get("status") == "finished":
                raise GramletError(
                    f"{self.chains.path(number)} is missing, so the model is incomplete"
                )
        return found

    def checked_checkpoints(self) -> dict[int, Checkpoint]:
        """As `checkpoints`, once each is known to hold derivations of this corpus."""
        found, utterances = self.checkpoints(), self.corpus.utterances(self.lines, 0)
        for number, checkpoint in found.items():
            with stored.reading(self.chains.path(number)), _as_damage():
                spelled = Analyses(self.tables, checkpoint.state).text
                if not np.array_equal(spelled, utterances.units):
                    raise ValueError("its analyses do not spell the corpus")
        return found

    def job(self) -> Job:
        symbols, corpus = self.tables.symbols, self.corpus
        return Job(
            self.tables,
            corpus.utterances(self.lines, symbols.index(self.grammar.start)),
            tuple(symbols.index(name) for name in self.grammar.segments),
            corpus.text,
            corpus.positions(self.lines),
            corpus.gold,
            self.settings,
            bool(self.manifest["settings"].get("keep_samples")),
        )

    def write_manifest(self, status: str, **outcome: Any) -> None:
        self.manifest = self._contents(status) | outcome
        results.write_manifest(self.path, FORMAT, VERSION, self.manifest)

    def check_unchanged(self) -> None:
        now = results.read_manifest(self.path, FORMAT, VERSION)
        ours = json.loads(json.dumps(self.manifest))
        if any(now.get(key) != ours.get(key) for key in ("files", "settings", "chains")):
            raise GramletError(f"another run has changed {self.path} since this model was read")

    def remove_leftovers(self) -> None:
        """Delete the half-written files of a killed run."""
        for folder in (self.path, self.path / "model"):
            for leftover in folder.glob(f".*{PARTIAL}"):
                if leftover.is_file():
                    leftover.unlink()

    def _contents(self, status: str) -> dict[str, Any]:
        return {
            "status": status,
            "settings": self.manifest["settings"] | asdict(self.settings),
            "reading": asdict(self.reading),
            "inputs": self.manifest["inputs"],
            "utterances": len(self.lines),
            "skipped_lines": self.corpus.numbers[
                np.setdiff1d(self.corpus.filled(), self.lines, assume_unique=True)
            ].tolist(),
            "files": self.manifest["files"],
        }


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _grammar_and_tables(grammar_path: Path, tables_path: Path) -> tuple[Grammar, Tables]:
    grammar = storage.grammar_from_arrays(stored.read_arrays(grammar_path), str(grammar_path))
    tables = storage.tables_from_arrays(stored.read_arrays(tables_path), str(tables_path))
    if not (isinstance(grammar, Grammar) and {*grammar.symbols()} <= {*tables.symbols}):
        raise GramletError(f"{tables_path} is damaged: it does not fit {grammar_path.name}")
    return grammar, tables


def _settings(stated: dict[str, Any]) -> Settings:
    values = {field.name: stated[field.name] for field in fields(Settings)}
    values["automatic"] = tuple(values["automatic"])
    return Settings(**values)


@contextmanager
def _as_damage() -> Iterator[None]:
    """What would be a user's mistake in an option is damage in a stored file."""
    try:
        yield
    except GramletError as error:
        raise ValueError(error) from None
