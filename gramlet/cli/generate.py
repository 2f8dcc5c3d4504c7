"""gramlet generate"""

from typing import Annotated

from cyclopts import Parameter

from gramlet.cli import ccg
from gramlet.cli.options import COMMON, FLAG, Repeated, TreeOptions, check_at_least
from gramlet.cli.subjects import grammar_or_model
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import Grammar


def command(
    subject: Annotated[str, Parameter(name="GRAMMAR|DIR")],
    /,
    *,
    count: Annotated[int | None, Parameter(alias="-n", group=COMMON)] = None,
    lf: Annotated[str | None, Parameter(group=COMMON)] = None,
    seed: Annotated[int, Parameter(group=COMMON)] = 0,
    longest: Annotated[int, Parameter(group=COMMON)] = 1000,
    trees: Annotated[bool, FLAG, Parameter(group=COMMON)] = False,
    set: Annotated[Repeated, Parameter(group=COMMON)] = (),
    style: TreeOptions | None = None,
) -> int:
    """Print random strings from a grammar or a model, or the forms of a meaning.

    Parameters
    ----------
    subject
        A grammar, or the output folder of a run.
    count
        How many to print. Default: 10, or every form of a meaning.
    lf
        For CCG: the logical form to express, such as 'dat(plu(adam))'.
    seed
        One seed always gives the same strings.
    longest
        A string of more units than this is drawn again.
    trees
        Print the strings' trees.
    set
        NAME=VALUE or NAME=@FILE for a param of the grammar. Repeatable.
    """
    from gramlet.api.model import Model
    from gramlet.api.priors import random_trees
    from gramlet.runtime.ir.grounding import kind_of
    from gramlet.runtime.learners.adaptor.writing import written

    check_at_least(1, count=count, longest=longest)
    style = style or TreeOptions()
    source = grammar_or_model(subject, set)
    if not isinstance(source, Grammar | Model):
        return ccg.generate(source, lf, count, trees=trees, json=style.json)
    if lf is not None:
        raise GramletError(f"--lf needs a CCG lexicon, and {subject} has no meanings")
    count = count or 10
    if isinstance(source, Model):
        grammar, kind = source.grammar, source.units
        drawn = source.random_trees(count, seed=seed, longest=longest)
    else:
        grammar, kind = source, kind_of(source)
        drawn = random_trees(grammar, count, seed=seed, longest=longest)
    for tree in drawn:
        as_tree = trees or style != TreeOptions()
        print(style.render(tree, grammar) if as_tree else written(tree, grammar, kind))
    return 0
