"""SplitMix64 (Steele, Lea and Flood 2014). Its whole state is one word, so it is easy to store."""

import numpy as np

from gramlet.runtime.engine.native.buffers import Buffer, buffer
from gramlet.runtime.engine.native.jit import inline, kernel


def seeded(seed: int) -> Buffer:
    return buffer(np.random.SeedSequence(seed).generate_state(1, np.uint64))


@inline
def uniform(random: Buffer) -> float:
    """A draw from [0, 1)."""
    bits = random[0] + np.uint64(0x9E3779B97F4A7C15)
    random[0] = bits
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(11))) * 2.0**-53


@kernel
def shuffle(values: Buffer, first: int, end: int, random: Buffer) -> None:
    for last in range(end - 1, first, -1):
        other = first + int(uniform(random) * (last - first + 1))
        values[last], values[other] = values[other], values[last]
