"""Cuts at random: the floor for every other score."""

import zlib
from typing import ClassVar

import numpy as np

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.learners.baselines.learner import Baseline


class Chance(Baseline):
    name, title = "random", "the random baseline"
    defaults: ClassVar = {**Baseline.defaults, "cut_rate": 0.5}
    cuts_repeats_alike = False

    def own_cuts(self) -> np.ndarray:
        """A draw for the gap after each unit, as Python's generator makes them from this seed."""
        seed = self.schedule.seed
        key = [(seed >> shift) % 2**32 for shift in range(0, seed.bit_length() or 1, 32)]
        draws = np.random.RandomState(key).random_sample(len(self.corpus.units))
        return np.roll(draws < (self.options.cut_rate or 0.0), 1)

    def cuts(self, corpus: Corpus, seed: int) -> np.ndarray:
        """The draws follow from a line and its number, however the text is parted into batches."""
        lines = zip(corpus.numbers.tolist(), corpus.text, strict=True)
        keys = [zlib.crc32(f"{self.schedule.seed} {seed} {n} {x}".encode()) for n, x in lines]
        firsts = (np.array(keys, np.int64) << 31) - corpus.offsets[:-1]
        counters = np.repeat(firsts, np.diff(corpus.offsets)) + np.arange(len(corpus.units))
        return _uniform(counters.astype(np.uint64)) < (self.options.cut_rate or 0.0)


def _uniform(counters: np.ndarray) -> np.ndarray:
    """Those draws of the SplitMix64 generator, as numbers from 0 to 1."""
    bits = counters * 0x9E3779B97F4A7C15
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB
    return (bits >> 11) / 2**53
