"""What goes into a stretch of one chain's sweeps, and what comes out. All of it can be pickled."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gramlet.runtime.data.scores import Gold
from gramlet.runtime.data.segmentation import Segmentation
from gramlet.runtime.ir.state import ChainState
from gramlet.runtime.ir.tables import Tables, Utterances
from gramlet.runtime.runs.settings import Settings

TRACED_SCORES = ("token", "boundary", "bpr")


@dataclass(frozen=True, eq=False)
class Job:
    """All that the chains of a run share."""

    tables: Tables
    utterances: Utterances
    segments: tuple[int, ...]  # the symbols at which output is cut
    text: Segmentation
    positions: np.ndarray  # per unit of the utterances: its place in the text
    gold: Gold | None  # for the trace alone
    settings: Settings
    keep_samples: bool


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """A chain between sweeps, with its share of the vote."""

    state: ChainState
    log_probability: float
    starts: np.ndarray  # how the state cuts the text
    votes: np.ndarray  # per code point of the text: the kept samples that start a segment there
    kept: int


class Sweep(NamedTuple):
    """What one sweep of one chain did. Both count from 1."""

    chain: int
    sweep: int
    log_probability: float
    acceptance: float
    relabel_acceptance: float
    tables: int
    temperature: float
    discounts: list[float]  # per adaptor
    concentrations: list[float]
    scores: dict[str, float]  # F for each of TRACED_SCORES: at thinned sweeps, given gold


class Step(NamedTuple):
    checkpoint: Checkpoint
    sweeps: list[Sweep]
    samples: dict[int, bytes]  # by sweep, the kept `starts` as packed bits, if the job wants them
