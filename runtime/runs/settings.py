"""The settings of a run that decide its result."""

import math
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, Literal, Self

import numpy as np

from gramlet.runtime.ir.errors import GramletError

MOST_CHAINS = 1000
SWEEPS = 1000


def default_sweeps(units: int) -> int:
    """A sweep of a large corpus makes more moves, so it gets fewer: about the same work in all."""
    return min(max(round(SWEEPS * 100_000 // max(units, 1), -1), 200), SWEEPS)


@dataclass(frozen=True)
class Settings:
    """Made by `of`, which fills in the defaults."""

    sweeps: int
    burn_in: int
    thin: int
    chains: int
    seed: int
    init: Literal["batch", "incremental"]
    relabel: bool
    anneal: float  # the temperature of the first sweep
    anneal_sweeps: int
    threshold: float  # a boundary needs more than this share of the vote
    automatic: tuple[str, ...] = ()  # the settings that follow from the number of sweeps

    @classmethod
    def of(
        cls,
        sweeps: int = SWEEPS,
        burn_in: int | None = None,
        thin: int | None = None,
        chains: int = 4,
        seed: int = 0,
        init: Literal["batch", "incremental"] = "batch",
        relabel: bool = True,
        anneal: float = 1.0,
        anneal_sweeps: int | None = None,
        threshold: float = 0.5,
    ) -> Self:
        """The first half is burn-in; of the rest, about 100 sweeps or every tenth are kept."""
        chosen = {"burn_in": burn_in, "thin": thin}
        automatic = tuple(name for name, value in chosen.items() if value is None)
        _check_count("sweeps", sweeps, 1)
        if burn_in is None:
            burn_in = sweeps // 2
        _check_count("burn-in", burn_in, 0)
        if thin is None:
            thin = min(max((sweeps - burn_in) // 100, 1), 10)
        if anneal_sweeps is None:
            anneal_sweeps = 0 if anneal == 1 else (burn_in + 1) // 2
        sampling = (seed, init, relabel, anneal, anneal_sweeps)
        return cls(sweeps, burn_in, thin, chains, *sampling, threshold, automatic)

    def __post_init__(self) -> None:
        least = {"sweeps": 1, "burn_in": 0, "thin": 1, "chains": 1, "seed": 0, "anneal_sweeps": 0}
        for name, bound in least.items():
            _check_count(name.replace("_", "-"), getattr(self, name), bound)
            object.__setattr__(self, name, int(getattr(self, name)))
        if self.chains > MOST_CHAINS:
            raise GramletError(f"--chains is at most {MOST_CHAINS:,}")
        if self.burn_in + self.thin > self.sweeps:
            raise GramletError(
                f"no sample would be kept: --burn-in ({self.burn_in}) and --thin ({self.thin}) "
                f"must add up to at most --sweeps ({self.sweeps})"
            )
        if self.init not in ("batch", "incremental"):
            raise GramletError("--init is batch or incremental")
        if not (isinstance(self.anneal, Real) and 0 < self.anneal < math.inf):
            raise GramletError("--anneal is a temperature above 0")
        if self.anneal_sweeps > self.burn_in:
            raise GramletError(f"--anneal-sweeps must not outlast the burn-in ({self.burn_in})")
        if not (isinstance(self.threshold, Real) and 0 <= self.threshold < 1):
            raise GramletError("--threshold is a share of the vote: at least 0 and under 1")
        for name, plain in [("anneal", float), ("threshold", float), ("relabel", bool)]:
            object.__setattr__(self, name, plain(getattr(self, name)))

    def chain_seed(self, chain: int) -> int:
        """A seed of its own for each chain, which neither other chains nor the cores affect."""
        sequence = np.random.SeedSequence(self.seed, spawn_key=(chain,))
        return int(sequence.generate_state(1, np.uint64)[0])

    def temperature(self, sweep: int) -> float:
        """Falls geometrically to 1. Sweeps count from 1."""
        if sweep > self.anneal_sweeps:
            return 1.0
        return self.anneal ** (1 - (sweep - 1) / self.anneal_sweeps)

    def samples(self, sweep: int) -> bool:
        """Whether this is one of the thinned sweeps, in the burn-in or after it."""
        return (sweep - self.burn_in) % self.thin == 0

    def keeps(self, sweep: int) -> bool:
        return sweep > self.burn_in and self.samples(sweep)

    def extended(self, sweeps: int, done: int) -> Self:
        """The settings for a new total, when the furthest chain has made `done` sweeps.

        An automatic burn-in moves to half of the new total, unless that would need samples that
        were not kept apart. The votes so far then stand.
        """
        if sweeps == self.sweeps:
            return self
        _check_count("sweeps", sweeps, 1)
        if sweeps < done:
            raise GramletError(f"--sweeps is the new total, and the run has already made {done}")
        if "burn_in" not in self.automatic or done > max(sweeps // 2, self.burn_in):
            return replace(self, sweeps=sweeps)
        burn_in = max(sweeps // 2, done, self.anneal_sweeps)
        thin = self.of(sweeps, burn_in, None if "thin" in self.automatic else self.thin).thin
        return replace(self, sweeps=sweeps, burn_in=burn_in, thin=thin)


def _check_count(option: str, value: Any, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise GramletError(f"--{option} must be a whole number of at least {least}, not {value!r}")
