"""gramlet run"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from gramlet.cli import ccg
from gramlet.cli.options import (
    COMMON,
    DASH,
    FLAG,
    INPUT,
    SAMPLER,
    Repeated,
    RunningOptions,
    assignments,
    taking,
)
from gramlet.cli.summary import conclude
from gramlet.runtime.data.reading import Reading


@Parameter(name="*", group=SAMPLER)
@dataclass
class SamplerOptions:
    """
    Parameters
    ----------
    burn_in
        Sweeps before the first sample is kept. Default: half of them.
    thin
        Keep every Nth sweep after that. Default: enough for 100 samples a chain, at most 10.
    concentration
        Fix every adaptor's concentration, whatever the grammar says.
    discount
        Fix every adaptor's discount, whatever the grammar says.
    init
        First analyses: each from the prior (batch, the default), or given those before it.
        For CCG the default is the belief learner's.
    relabel
        Resample the labels of the restaurants' tables.
    anneal
        Start at this temperature, and cool to 1.
    anneal_sweeps
        How long the cooling takes. Default: half of the burn-in.
    threshold
        Cut where more than this share of the kept samples do.
    """

    burn_in: int | None = None
    thin: int | None = None
    concentration: float | None = None
    discount: float | None = None
    init: Literal["batch", "incremental", "belief"] | None = None
    relabel: bool = True
    anneal: float = 1.0
    anneal_sweeps: int | None = None
    threshold: float = 0.5


@taking(Reading)
def command(
    grammar: str,
    corpus: Annotated[str, DASH],
    /,
    *,
    output: Annotated[str, Parameter(alias="-o", group=COMMON)],
    sweeps: Annotated[int | None, Parameter(group=COMMON)] = None,
    chains: Annotated[int, Parameter(group=COMMON)] = 4,
    seed: Annotated[int, Parameter(group=COMMON)] = 0,
    set: Annotated[Repeated, Parameter(group=COMMON)] = (),
    segment: Annotated[Repeated, Parameter(group=COMMON)] = (),
    gold: Annotated[str | None, DASH, Parameter(group=INPUT)] = None,
    skip_unparsable: Annotated[bool, FLAG, Parameter(group=INPUT)] = False,
    sampler: SamplerOptions | None = None,
    running: RunningOptions | None = None,
    learner: ccg.LearnerOptions | None = None,
    **given: Any,
) -> int:
    """Learn from a corpus with a grammar.

    Parameters
    ----------
    grammar
        A file (.ag, .lt or .npz), or a library name such as colloc-syll.
    corpus
        A file, - for standard input, or a name that `gramlet data` lists.
    output
        The folder for the results and the model.
    sweeps
        Passes over the corpus, for each chain. Default: 1000, falling to 200 for a large corpus;
        60 for CCG.
    chains
        Independent chains. They all vote.
    seed
        One seed always gives the same result.
    set
        NAME=VALUE, or NAME=@FILE for a list: overrides a param of the grammar. Repeatable.
    segment
        A symbol at which to cut, or a pattern such as 'Func*'. Repeatable.
    gold
        Gold for the scores: the corpus segmented, or a table of words and their morphs.
    skip_unparsable
        Pass over lines that the grammar cannot derive, or that are too long.
    """
    reading = Reading.of(given)
    from gramlet.api.learning import fit
    from gramlet.api.preparation import NotAdaptorGrammarError

    running, params = running or RunningOptions(), assignments(set)
    options: dict[str, Any] = reading.given() | vars(sampler or SamplerOptions())
    options |= {"sweeps": sweeps, "chains": chains, "seed": seed, "segment": segment, "gold": gold}
    options = {name: value for name, value in options.items() if value is not None}
    options |= running.keywords()
    if learner in (None, ccg.LearnerOptions(), ccg.LearnerOptions("sampler")):
        with suppress(NotAdaptorGrammarError):
            model = fit(
                grammar, corpus, output, set=params, skip_unparsable=skip_unparsable, **options
            )
            return conclude(model, quiet=running.quiet)
    return ccg.run(grammar, corpus, output, params, options | vars(learner or ccg.LearnerOptions()))
