"""A run and its folder: all that is needed to go on with it, or to apply what it learned."""

import hashlib
import json
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.scores import Gold
from gramlet.runtime.files import results
from gramlet.runtime.files.atomic import PARTIAL
from gramlet.runtime.ir import storage
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.runs import archives, edits, migration
from gramlet.runtime.runs.archives import Arrays, blaming
from gramlet.runtime.runs.chains import ChainFiles, TraceFormat
from gramlet.runtime.runs.known import Known
from gramlet.runtime.runs.learner import Learner
from gramlet.runtime.runs.options import Options
from gramlet.runtime.runs.schedule import Schedule
from gramlet.runtime.runs.step import Checkpoint, Stretch
from gramlet.runtime.runs.temporary import TemporaryFolder, temporary_at
from gramlet.runtime.schema import options_of

FORMAT, VERSION = "gramlet-model", 2
DECIDED = "segmentation.npz"  # the output's cuts, safe from edits to segmentation.txt
_TEST = "test.npz"
_KNOWN = "known.npz"


class Manifest(msgspec.Struct, kw_only=True):
    """What run.json says of a run that has not ended."""

    status: str = "running"  # or interrupted, or finished
    learner: str
    inputs: dict[str, dict[str, str | None]]  # the name and hash of each
    keep_samples: bool = False
    files: dict[str, str] = {}  # the hashes of those in model/ that are written once
    identity: str = ""  # what the checkpoints say that they belong to
    fingerprint: str = ""  # the learner's
    results: dict[str, str] = {}  # the hashes of the files that users read
    decided: str | None = None  # the hash of the output's cuts, once the run has ended


@dataclass(eq=False)
class Run:
    path: Path
    method: type[Learner]
    grammar: Any
    corpus: Corpus  # the input
    options: Options
    schedule: Schedule
    lines: np.ndarray  # those of the corpus that the learner learns from
    parts: dict[str, Arrays]  # the learner's own files
    manifest: Manifest
    record: dict[str, Any] = field(default_factory=dict)  # all of run.json, as last seen
    decided: np.ndarray | None = None  # the `starts` of the output, once the run has ended
    conclusions: Arrays = field(default_factory=dict)  # what the model worked out with them
    test: Corpus | None = None  # held out: its learner never sees it
    temporary: TemporaryFolder | None = None
    known: Known | None = None
    unusable: tuple[int, ...] = ()  # the known lines after the input that the learner passes over
    modes: dict[Path, int] = field(default_factory=dict)  # of the files of the run that it replaced

    @classmethod
    def open(cls, path: Path, find: Callable[[str], type[Learner]]) -> Self:
        """`find` gives the learner of a name."""
        record, parts = _read(path)
        with blaming(path / results.MANIFEST):
            manifest, settings = msgspec.convert(record, Manifest), record["settings"]
            options = Options.among(settings | record["reading"])
            method, name = find(manifest.learner), str(manifest.inputs["corpus"]["name"])
            schedule = replace(Schedule.of(options), automatic=tuple(settings["automatic"]))
            stored_corpus, grammar = parts.pop("corpus.npz"), parts.pop("grammar.npz", None)
        with blaming(path / "model/corpus.npz"):
            corpus, lines = archives.corpus_from(stored_corpus, name)
        if grammar:
            grammar = storage.grammar_from_arrays(grammar, str(path / "model/grammar.npz"))
        decided, test = parts.pop(DECIDED, None), parts.pop(_TEST, None)
        run = cls(path, method, grammar, corpus, options, schedule, lines, parts, manifest, record)
        if decided:
            with blaming(path / "model" / DECIDED):
                size = len(corpus.text.codes)
                run.decided = np.unpackbits(decided["starts"], count=size).view(bool)
            run.conclusions = {name: decided[name] for name in decided if name != "starts"}
        if test:
            with blaming(path / "model" / _TEST):
                source = manifest.inputs.get("test", {}).get("name") or name
                run.test, _ = archives.corpus_from(test, source)
        if known := parts.pop(_KNOWN, None):
            with blaming(path / "model" / _KNOWN):
                run.known = Known.from_arrays(known)
                run.unusable = tuple(known["unusable"].tolist())
        run.temporary = temporary_at(path)
        return run

    def __getstate__(self) -> dict[str, Any]:
        """A worker gets the chains' states, but does not keep a temporary folder alive."""
        return {**vars(self), "checkpoints": self.checkpoints, "temporary": None}

    @property
    def reading(self) -> Reading:
        return Reading.among(vars(self.options))

    @property
    def finished(self) -> bool:
        return self.manifest.status == "finished"

    @cached_property
    def learner(self) -> Learner:
        corpus = self.method.constrain(self.grammar, self.corpus, self.options)
        corpus = self.known.merged_into(corpus) if self.known else replace(corpus, gold=None)
        added = np.arange(len(self.corpus), len(corpus))
        lines = np.append(self.lines, np.setdiff1d(added, self.unusable))
        settled = self.options, self.schedule, lines, self.parts
        return self.method(self.grammar, corpus, *settled, self.known, len(added))

    def reopened(self, **changes: Any) -> Self:
        """A copy that is under way again, and so has decided nothing."""
        manifest = msgspec.structs.replace(self.manifest, status="running", decided=None)
        return replace(self, manifest=manifest, decided=None, conclusions={}, **changes)

    def prepare(self) -> None:
        """Let the learner check the input, and keep what it settles."""
        self.learner = learner = self.learner.prepared()
        self.grammar, self.options, self.parts = learner.grammar, learner.options, learner.parts
        self.lines = learner.lines[learner.lines < len(self.corpus)]
        added = np.arange(len(self.corpus), len(learner.corpus))
        self.unusable = tuple(np.setdiff1d(added, learner.lines).tolist())

    @cached_property
    def gold(self) -> Gold | None:
        """What is scored: the gold of the lines that are not known."""
        return self.known.gold_of_others(self.corpus) if self.known else self.corpus.gold

    @cached_property
    def chains(self) -> ChainFiles:
        return ChainFiles(self.path / "model", self.manifest.identity, self._voted_on)

    @property
    def _voted_on(self) -> int:
        """How many code points a chain's vote has. Those of the input come first."""
        return len((self.learner if self.known else self).corpus.text.codes)

    @cached_property
    def trace_format(self) -> TraceFormat:
        return TraceFormat(self.learner, self.corpus.gold is not None)

    @cached_property
    def checkpoints(self) -> dict[int, Checkpoint]:
        """By number, those of the chains that have begun. They are read once."""
        found = {}
        for chain in range(1, self.schedule.chains + 1) if self.is_stored else ():
            if checkpoint := self.chains.checkpoint(chain):
                found[chain] = checkpoint
            elif self.finished:
                missing = self.chains.path(chain)
                raise GramletError(f"{missing} is missing, so the model is incomplete")
        return found

    def check_states(self) -> None:
        for chain, checkpoint in self.checkpoints.items():
            with blaming(self.chains.path(chain)):
                self.learner.check(chain, checkpoint.state)

    @property
    def is_stored(self) -> bool:
        """Whether the folder has its model/ yet."""
        return bool(self.manifest.identity)

    def checkpoint(self, chain: int) -> Checkpoint | None:
        """As the folder has it now."""
        return self.chains.checkpoint(chain) if self.is_stored else None

    def store(self, chain: int, stretch: Stretch) -> None:
        """An earlier result in the folder gives way only now, when there is a new one to keep."""
        vars(self).pop("checkpoints", None)
        trace = self.trace_format.rows(stretch.sweeps)
        if self.is_stored:
            self.chains.record(chain, stretch, trace)
            if self.modes:
                self._restore_modes(self.path, "model")
        else:
            self.create(lambda chains: chains.record(chain, stretch, trace))

    def create(self, add: Callable[[ChainFiles], None] | None = None) -> None:
        """Write the folder. A run that was stored before keeps its results for now."""
        parts = {"corpus.npz": archives.corpus_arrays(self.corpus, self.lines), **self.parts}
        if self.test:
            parts[_TEST] = archives.corpus_arrays(self.test, self.test.filled())
        if self.grammar is not None:
            parts["grammar.npz"] = storage.grammar_to_arrays(self.grammar)
        earlier = (*self.path.glob("*"), *self.path.glob("model/*"))
        self.modes = {
            path.relative_to(self.path): path.stat().st_mode for path in earlier if path.is_file()
        }
        if self.known:
            parts[_KNOWN] = {**self.known.arrays(), "unusable": np.array(self.unusable, np.int64)}
        with _replacing_run(self.path, keep_results=bool(self.record)) as staging:
            (model := staging / "model").mkdir()
            for name, arrays in parts.items():
                archives.write_arrays(model / name, arrays)
            files = {name: archives.sha256(model / name) for name in sorted(parts)}
            identity = self._identity(files)
            if add:
                add(ChainFiles(model, identity, self._voted_on))
            self.manifest = msgspec.structs.replace(
                self.manifest, files=files, identity=identity, fingerprint=self.learner.fingerprint
            )
            self.write_manifest(staging)
        vars(self).pop("chains", None)

    @contextmanager
    def concluding(
        self, status: str, starts: np.ndarray, conclusions: Arrays, facts: dict[str, Any]
    ) -> Iterator[Path]:
        """A folder for the files that users read. They arrive together with the manifest."""
        decided = {**conclusions, "starts": np.packbits(starts)}
        archives.write_arrays(self.path / "model" / DECIDED, decided)
        earlier = self.manifest.results
        unedited = [name for name in earlier if not edits.is_edited(self.path, name, earlier)]
        with results.staged(self.path, unedited) as staging:
            yield staging
            self._restore_modes(staging, ".")
            self.manifest = msgspec.structs.replace(
                self.manifest,
                status=status,
                results=edits.stage_beside(self.path, staging, earlier),
                decided=archives.sha256(self.path / "model" / DECIDED),
            )
            self.write_manifest(staging, facts)
        self.decided, self.conclusions = starts, conclusions

    def write_manifest(self, folder: Path, facts: dict[str, Any] | None = None) -> None:
        declared, reading = options_of(Options), asdict(self.reading)
        settings = {
            name: getattr(self.options, name)
            for name in declared
            if name not in reading and not declared[name].file
        }
        skipped = np.setdiff1d(self.corpus.filled(), self.lines, assume_unique=True)
        contents = {
            "status": self.manifest.status,
            "settings": settings | {"automatic": self.schedule.automatic},
            "reading": reading,
            "utterances": len(self.lines),
            "skipped_lines": self.corpus.numbers[skipped].tolist(),
            **({"known": self._of_known(self.known)} if self.known else {}),
            **(facts or {}),
            **msgspec.structs.asdict(self.manifest),
        }
        self.record = results.write_manifest(folder, FORMAT, VERSION, contents)

    def copy_to(self, folder: Path, overwrite: bool) -> None:
        results.check_vacant(folder, overwrite=overwrite)
        with results.locked_if_result(folder), _replacing_run(folder) as staging:
            leftovers = shutil.ignore_patterns(f"*{PARTIAL}")
            shutil.copytree(self.path / "model", staging / "model", ignore=leftovers)
            for name in {*results.RESULTS, *self.manifest.results, results.MANIFEST}:
                if (self.path / name).is_file():
                    shutil.copy(self.path / name, staging / name)
            # Checkpoints are taken as they are, but they must all be of the run that was read.
            now = _read(staging)[0]
            if any(now.get(key) != self.record.get(key) for key in ("identity", "settings")):
                raise GramletError(f"another run has changed {self.path} since this model was read")

    def _restore_modes(self, root: Path, folder: str) -> None:
        """A file that the user had made private stays so, although it was gone for a while."""
        for path in (root / folder).iterdir():
            if mode := self.modes.get(path.relative_to(root)):
                path.chmod(stat.S_IMODE(mode))

    def _of_known(self, known: Known) -> dict[str, Any]:
        numbers = self.corpus.numbers[known.rows_of(self.corpus) >= 0]
        return {"analyses": len(known), "unscored_lines": numbers.tolist()}

    def _identity(self, files: dict[str, str]) -> str:
        deciding = {name: str(value) for name, value in self.options.given().items()}
        return hashlib.sha256(json.dumps([files, deciding], sort_keys=True).encode()).hexdigest()


def _read(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The record and the arrays of a folder, as the newest format has them."""
    if results.format_of(path) == migration.CCG_FORMAT:
        return migration.ccg_model(path)
    record = results.read_manifest(path, FORMAT, VERSION)
    with blaming(path / results.MANIFEST):
        hashes = record["files"] | ({DECIDED: record["decided"]} if record.get("decided") else {})
        for name in (*hashes, *record.get("results", ())):
            if Path(name).name != name or name in ("", ".."):
                raise ValueError(f"{name!r} lies outside the folder")
    parts = {name: archives.read_arrays(path / "model" / name, hashes[name]) for name in hashes}
    return migration.adaptor_model(path, record, parts)


@contextmanager
def _replacing_run(folder: Path, keep_results: bool = False) -> Iterator[Path]:
    """As `results.staged`, for a whole run. Edited results of the last one are set aside."""
    hashes: dict[str, str] = {}
    with suppress(OSError, ValueError, LookupError, TypeError):
        hashes = dict(json.loads((folder / results.MANIFEST).read_bytes())["results"])
    written = [name for name in {*results.RESULTS, *hashes} if Path(name).name == name]
    going = [] if keep_results else sorted(written)
    with results.staged(folder, [*going, "model"]) as staging:
        yield staging
        edits.set_aside(folder, staging, going, hashes)
