"""The settings of a CCG run that decide its result."""

import math
from dataclasses import dataclass, fields
from typing import Any, Literal, get_args

import numpy as np

from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.learners.ccg.units import UNITS, Units
from gramlet.runtime.runs.settings import Settings

Learner = Literal["sampler", "belief", "gold"]
Init = Literal["belief", "batch", "incremental"]

_BELIEF = ("rate", "initial_weight", "passes")
_SCHEDULE = ("sweeps", "burn_in", "thin", "chains", "relabel", "anneal", "anneal_sweeps")
_SAMPLER = (*_SCHEDULE, "init", "discount", "concentration")


@dataclass(frozen=True)
class Options:
    learner: Learner = "sampler"
    units: Units = "characters"
    seed: int = 0
    folds: int | None = None

    rate: float = 0.01
    initial_weight: float = 0.1
    passes: int | None = None  # None: until a pass adds no item

    sweeps: int = 60
    burn_in: int | None = None
    thin: int | None = None
    chains: int = 4
    init: Init = "belief"
    relabel: bool = True
    anneal: float = 1.0
    anneal_sweeps: int | None = None
    discount: float | None = None
    concentration: float | None = None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, np.generic):  # run.json takes only Python's own numbers
                object.__setattr__(self, name, value.item())
        choices = {"learner": get_args(Learner), "units": UNITS, "init": get_args(Init)}
        for name, values in choices.items():
            self._check(
                name, lambda value, values=values: value in values, f"one of {', '.join(values)}"
            )
        self._check("rate", lambda value: 0 < value <= 1, "above 0 and at most 1")
        self._check("initial_weight", lambda value: 1e-9 <= value < 1, "above 0 and below 1")
        self._check("passes", lambda value: isinstance(value, int) and value >= 1, "1 or more")
        self._check("folds", lambda value: isinstance(value, int) and value >= 2, "2 or more")
        self._check("discount", lambda value: 0 <= value < 1, "at least 0 and below 1")
        self._check("concentration", lambda value: 0 < value < math.inf, "above 0")
        self.schedule()

    def schedule(self) -> Settings:
        given: dict[str, Any] = {name: getattr(self, name) for name in _SCHEDULE}
        return Settings.of(
            **given, seed=self.seed, init="batch" if self.init == "belief" else self.init
        )

    def idle(self) -> list[str]:
        """The options that were set, but that this learner does not use."""
        unused = {"sampler": _BELIEF, "belief": _SAMPLER, "gold": (*_BELIEF, *_SAMPLER)}
        changed = (each.name for each in fields(self) if getattr(self, each.name) != each.default)
        return [name for name in changed if name in unused[self.learner]]

    def _check(self, name: str, is_valid: Any, wanted: str) -> None:
        value = getattr(self, name)
        if (value is not None or getattr(Options, name) is not None) and not is_valid(value):
            raise GramletError(f"--{name.replace('_', '-')} must be {wanted}, not {value!r}")
