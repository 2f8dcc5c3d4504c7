"""The columns of trace.tsv, chain by chain."""

import csv
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np


class Series(NamedTuple):
    """One quantity of one chain, at the sweeps where it was measured."""

    sweeps: np.ndarray
    values: np.ndarray

    def after(self, sweep: float) -> np.ndarray:
        return self.values[self.sweeps > sweep]


Trace = dict[str, dict[int, Series]]  # by column, then by chain


def read_trace(lines: Iterable[str]) -> Trace:
    """Raises ValueError if the table is damaged."""
    header, *rows = csv.reader(lines, delimiter="\t")
    if not rows:
        return {}
    cells = dict(zip(header, zip(*rows, strict=True), strict=True))

    def column(name: str) -> np.ndarray:
        return np.array([float(cell or "nan") for cell in cells[name]])

    chains, sweeps = column("chain"), column("sweep")
    order = np.argsort(chains, kind="stable")
    numbers, firsts = np.unique(chains[order], return_index=True)
    places = dict(zip(map(int, numbers), np.split(order, firsts[1:]), strict=True))
    trace: Trace = {}
    for name in header:
        if name not in ("chain", "sweep"):
            values = column(name)
            for chain, own in places.items():
                if len(known := own[np.isfinite(values[own])]):
                    trace.setdefault(name, {})[chain] = Series(sweeps[known], values[known])
    return trace
