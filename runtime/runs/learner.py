"""What the pipeline asks of a learner: `init`, `step` and `finish`, as in BlackJAX.

The driver adds chains, the vote, checkpoints, signals, progress and clusters to any of them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.sources import Source
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.runs.archives import Arrays
from gramlet.runtime.runs.known import Known
from gramlet.runtime.runs.options import Generating, Options, Parsing
from gramlet.runtime.runs.schedule import Schedule

if TYPE_CHECKING:
    from gramlet.runtime.runs.folder import Run
    from gramlet.runtime.runs.model import Model

State = TypeVar("State")
Stop = Callable[[], bool]  # turns true when the user wants the run to end
Note = Callable[[str], None]  # takes a remark that is no part of the output


class Health(NamedTuple):
    """How one sweep of a sampler went."""

    log_probability: float
    acceptance: float
    relabel_acceptance: float
    tables: int
    discounts: list[float]  # per adaptor
    concentrations: list[float]


class Printer(ABC):
    """What `gramlet parse` and `gramlet generate` print for a grammar or a model."""

    @abstractmethod
    def parses(self, text: Source, reading: Reading, style: Parsing, note: Note) -> Iterator[str]:
        """Blocks of whole lines. It ends with an error if no line of `text` has a parse."""

    @abstractmethod
    def strings(self, style: Generating, note: Note) -> Iterator[str]: ...


@dataclass(eq=False)
class Learner(ABC, Generic[State]):
    """An algorithm with its input. It can be pickled, and several threads use it at once.

    `options` and `schedule` are settled, and `corpus` has no gold. It ends with the known lines
    that the input lacks, and its `gaps` hold the known cuts.
    """

    grammar: Any  # as compiled; None if the learner needs none
    corpus: Corpus
    options: Options
    schedule: Schedule
    lines: np.ndarray  # those of the corpus that it learns from
    parts: dict[str, Arrays] = field(default_factory=dict)  # stored in model/, by file name
    known: Known | None = None
    added: int = 0  # how many lines of the corpus come after the input's

    name: ClassVar[str]  # in run.json and the registry
    title: ClassVar[str]  # in "--rate does not apply to ..."
    defaults: ClassVar[Mapping[str, Any]]  # the options that it takes; None has no default
    extends_afresh: ClassVar[bool] = False  # rather start again than differ from one long run
    takes_corrections: ClassVar[bool] = False  # `restore` copes with known lines that came since

    @classmethod
    def option_names(cls) -> set[str]:
        held_out = ("test", "hold_out", "folds")
        return {"seed", "set", "prefix", "encoding", "keep_format", *held_out, *cls.defaults}

    @classmethod
    @abstractmethod
    def read(cls, grammar: Any, source: Any, options: Options) -> tuple[Corpus, Reading]:
        """The corpus with its gold, and how it was read."""

    @classmethod
    def read_analyses(cls, grammar: Any, source: Any, options: Options, like: Corpus) -> Corpus:
        """Right analyses from another file, in the units of the corpus `like`."""
        return cls.read(grammar, source, options)[0]

    @classmethod
    def settle(cls, grammar: Any, corpus: Corpus, options: Options) -> Options:
        """`options`, with defaults for those that were not given."""
        return Options.of({"seed": 0, **cls.defaults, **options.given()})

    @classmethod
    def constrain(cls, grammar: Any, corpus: Corpus, options: Options) -> Corpus:
        """Add what the options say of where cuts may fall. This alone may look at the gold."""
        return corpus

    def prepared(self) -> Self:
        """Before a run is stored: check the input; settle grammar, lines and parts.

        It is called again when a stored run is given known lines, with all that it settled before.
        """
        return self

    def warm_up(self) -> None:
        """Before the chains start or go on: compute what they share."""

    def remarks(self) -> list[str]:
        """What it decided by itself, to be shown at the start."""
        return []

    @property
    def fingerprint(self) -> str:
        """Of whatever a stored state relies on that is not stored with it. If this changes, a
        resumed run starts again."""
        return ""

    def adaptors(self, chain: int) -> list[str]:
        """What the discounts and concentrations of a chain's `Health` belong to."""
        return []

    def peers(self) -> list[list[int]]:
        """The chains, in groups that sample the same distribution."""
        return [list(range(1, self.schedule.chains + 1))]

    @abstractmethod
    def init(self, chain: int, stop: Stop) -> State:
        """The first state of a chain, counting from 1. Raises InterruptedError if stopped."""

    @abstractmethod
    def step(self, state: State, sweep: int, stop: Stop) -> tuple[State, Health | None]:
        """Make sweep number `sweep`. If stopped, it raises InterruptedError and `state` holds."""

    @abstractmethod
    def starts(self, state: State) -> np.ndarray:
        """The state's vote: per code point of the corpus's text, whether a segment starts there."""

    @abstractmethod
    def store(self, state: State) -> Arrays: ...

    @abstractmethod
    def restore(self, chain: int, stored: Arrays) -> State:
        """The inverse of `store`. `stored["sweeps"]` is how many were made."""

    def check(self, chain: int, stored: Arrays) -> None:
        """Raise ValueError or GramletError if a state from a file is unsound."""
        self.restore(chain, stored)

    @classmethod
    @abstractmethod
    def finish(cls, run: "Run") -> "Model":
        """The model that the run's chains make, however far they have come."""

    @classmethod
    def printer(cls, grammar: Any) -> Printer:
        """For a grammar that has learned nothing yet."""
        raise GramletError(f"{cls.title} has no trees to show")
