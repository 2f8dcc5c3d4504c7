"""The parts of a page that come from a trace: curves, R-hat and the adaptors' parameters."""

from typing import Any

import numpy as np

from gramlet.runtime.files.grids import Grid
from gramlet.runtime.studies.reports import convergence, plots
from gramlet.runtime.studies.reports.traces import Trace
from gramlet.runtime.studies.tabulation import heading

_CURVES = ("log_probability", "token_f", "boundary_f", "bpr_f", "acceptance", "tables")
_PARAMETERS = ("discount", "concentration")


def sampling_parts(
    trace: Trace, burn_in: int, peers: convergence.Peers, longer: str
) -> dict[str, Any]:
    r_hats = convergence.r_hats(trace, burn_in, peers)
    chains = list(trace.get("log_probability", {}))[: len(plots.COLOURS)]
    return {
        "verdict": convergence.verdict(trace, burn_in, peers, longer),
        "curves": [curve(trace, name, burn_in) for name in _CURVES if name in trace],
        "chain_legend": [(f"chain {chain}", plots.colour(n)) for n, chain in enumerate(chains)],
        "mixing": _mixing(trace, burn_in, r_hats),
        **_adaptors(trace, burn_in, r_hats),
    }


def curve(trace: Trace, name: str, burn_in: int) -> plots.Plot:
    return plots.by_sweep(title_of(name), [[series] for series in trace[name].values()], burn_in)


def title_of(name: str) -> str:
    text = heading(name)
    return text[:1].upper() + text[1:]


def r_hat_text(value: float | None) -> str:
    return "–" if value is None else f"{value:.2f}"


def _mixing(trace: Trace, burn_in: int, r_hats: dict[str, float]) -> Grid:
    rows = [["After the burn-in", "mean", "lowest chain", "highest chain", "split R-hat"]]
    for name in _CURVES:
        kept = [draws for draws in convergence.draws(trace, name, burn_in) if len(draws)]
        if means := [draws.mean() for draws in kept]:
            style = ",.0f" if name in ("log_probability", "tables") else ".3f"
            numbers = [format(summary(means), style) for summary in (np.mean, np.min, np.max)]
            rows.append([title_of(name), *numbers, r_hat_text(r_hats.get(name))])
    return Grid("", rows, 1, "")


def _adaptors(trace: Trace, burn_in: int, r_hats: dict[str, float]) -> dict[str, Any]:
    names = [name.removeprefix("discount:") for name in trace if name.startswith("discount:")]
    if not names:
        return {}
    rows = [["Adaptor", "discount", "R-hat", "concentration", "R-hat"]]
    for name in names:
        rows.append([name])
        for column in (f"{parameter}:{name}" for parameter in _PARAMETERS):
            rows[-1] += [_estimate(trace, column, burn_in), r_hat_text(r_hats.get(column))]
    drawn = names[: len(plots.COLOURS)]
    curves = [
        plots.by_sweep(
            parameter.capitalize(),
            [list(trace[f"{parameter}:{name}"].values())[:8] for name in drawn],
            burn_in,
            log=parameter == "concentration",
        )
        for parameter in _PARAMETERS
    ]
    note = "Mean ± standard deviation after the burn-in, over all chains."
    legend = [(name, plots.colour(number)) for number, name in enumerate(drawn)]
    return {"adaptors": Grid("", rows, 1, note), "adaptor_curves": curves, "adaptor_legend": legend}


def _estimate(trace: Trace, column: str, burn_in: int) -> str:
    everything = np.concatenate([series.values for series in trace[column].values()])
    if len(everything) > 1 and not np.ptp(everything):
        return f"{everything[0]:g} (fixed)"
    kept = np.concatenate(convergence.draws(trace, column, burn_in))
    if not len(kept):
        return "–"
    style = ",.0f" if kept.mean() >= 100 else ".1f" if kept.mean() >= 10 else ".3f"
    return f"{kept.mean():{style}} ± {kept.std():{style}}"
