"""The rows of trace.tsv: one for each sweep of each chain."""

from collections.abc import Iterable

from gramlet.runtime.ir.tables import Tables
from gramlet.runtime.runs.job import TRACED_SCORES, Sweep


def adaptor_names(tables: Tables) -> list[str]:
    """For each family of Pitman-Yor parameters, the first symbol that has them."""
    families = tables.symbol_family.tolist()
    return [
        tables.symbols[families.index(family)] if family in families else str(family)
        for family in range(len(tables.families))
    ]


def trace_header(tables: Tables, scored: bool) -> list[str]:
    names = adaptor_names(tables)
    return [
        *Sweep._fields[:7],
        *(f"{parameter}:{name}" for parameter in ("discount", "concentration") for name in names),
        *(f"{score}_f" for score in TRACED_SCORES if scored),
    ]


def trace_rows(sweeps: Iterable[Sweep], scored: bool) -> bytes:
    no_scores = "\t" * len(TRACED_SCORES) * scored
    return "".join(_row(sweep, no_scores) for sweep in sweeps).encode()


def _row(sweep: Sweep, no_scores: str) -> str:
    numbers = [sweep.temperature, *sweep.discounts, *sweep.concentrations, *sweep.scores.values()]
    return (
        f"{sweep.chain}\t{sweep.sweep}\t{sweep.log_probability:.4f}\t{sweep.acceptance:.6g}\t"
        f"{sweep.relabel_acceptance:.6g}\t{sweep.tables}"
        + "".join(f"\t{number:.6g}" for number in numbers)
        + ("\n" if sweep.scores else f"{no_scores}\n")
    )
