"""Which sweeps a chain makes, which of them it keeps, and at what temperature."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.runs.options import Options


@dataclass(frozen=True)
class Schedule:
    """The default is that of a learner that does all its work in one step."""

    sweeps: int = 1
    burn_in: int = 0
    thin: int = 1
    chains: int = 1
    seed: int = 0
    anneal: float = 1.0  # the temperature of the first sweep
    anneal_sweeps: int = 0
    automatic: tuple[str, ...] = ()  # the fields that follow from the number of sweeps

    @classmethod
    def of(cls, options: Options) -> Self:
        """The first half is burn-in; of the rest, about 100 sweeps or every tenth are kept."""
        if options.sweeps is None:
            return cls(seed=options.seed or 0)
        sweeps, anneal, cooling = options.sweeps, options.anneal or 1.0, options.anneal_sweeps
        burn_in = sweeps // 2 if options.burn_in is None else options.burn_in
        if cooling is None:
            cooling = 0 if anneal == 1 else (burn_in + 1) // 2
        elif cooling and anneal == 1:
            raise GramletError("--anneal-sweeps needs a temperature to cool from: add --anneal")
        return cls(
            sweeps,
            burn_in,
            options.thin or _thinning(sweeps - burn_in),
            options.chains or 1,
            options.seed or 0,
            anneal,
            cooling,
            tuple(name for name in ("burn_in", "thin") if getattr(options, name) is None),
        )

    def __post_init__(self) -> None:
        if self.burn_in + self.thin > self.sweeps:
            raise GramletError(
                f"no sample would be kept: --burn-in ({self.burn_in}) and --thin ({self.thin}) "
                f"must add up to at most --sweeps ({self.sweeps})"
            )
        if self.anneal_sweeps > self.burn_in:
            raise GramletError(f"--anneal-sweeps must not outlast the burn-in ({self.burn_in})")

    def written_into(self, options: Options) -> Options:
        """`options`, with the values that they left to the schedule."""
        if options.sweeps is None:
            return options
        return Options.among(vars(options) | vars(self))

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
        """The schedule for a new total, when the furthest chain has made `done` sweeps.

        An automatic burn-in moves to half of the new total, unless that would need samples that
        were not kept apart. The votes so far then stand.
        """
        if sweeps == self.sweeps:
            return self
        if sweeps < done:
            raise GramletError(f"--sweeps is the new total, and the run has already made {done}")
        if "burn_in" not in self.automatic or done > max(sweeps // 2, self.burn_in):
            return replace(self, sweeps=sweeps)
        burn_in = max(sweeps // 2, done, self.anneal_sweeps)
        thin = _thinning(sweeps - burn_in) if "thin" in self.automatic else self.thin
        return replace(self, sweeps=sweeps, burn_in=burn_in, thin=thin)


def _thinning(sweeps: int) -> int:
    return min(max(sweeps // 100, 1), 10)
