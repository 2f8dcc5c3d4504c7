"""gramlet check"""

from typing import TYPE_CHECKING, Annotated, Any

from gramlet.api.grammars import compile
from gramlet.cli.options import DASH, Repeated, assignments, taking
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.messages import counted, say

if TYPE_CHECKING:
    from gramlet.runtime.data.corpus import Corpus
    from gramlet.runtime.ir.inventory import Inventory
    from gramlet.runtime.ir.tables import Tables

_MOST_UNITS = 200  # shown for a class
_MOST_LINES = 1_000


@taking(Reading)
def command(
    grammar: str,
    /,
    *more: str,
    corpus: Annotated[str | None, DASH] = None,
    set: Repeated = (),
    **given: Any,
) -> int:
    """Report all errors and warnings of grammars. Exits with 1 if there is an error.

    Parameters
    ----------
    grammar
        A file (.ag, .lt, .npz) or a name in the library.
    more
        Further grammars.
    corpus
        Also show which of its units fall in each class, and which lines cannot be derived.
    set
        NAME=VALUE or NAME=@FILE for a param. Repeatable.
    """
    reading = Reading.of(given)
    status, encoding = 0, grammar_encoding(corpus, reading)
    for name in (grammar, *more):
        try:
            compiled = compile(name, set=assignments(set), encoding=encoding, warn=say)
            print(f"{name}: ok, {_summary(compiled)}")
            if corpus:
                _check_corpus(compiled, corpus, reading)
        except GramletError as error:
            say(error.report())
            status = 1
    return status


def grammar_encoding(corpus: str | None, reading: Reading) -> str | None:
    """--encoding is for the corpus or, if there is none, for the grammar."""
    return reading.encoding if not corpus else None


def _summary(compiled: "Grammar | Inventory") -> str:
    if not isinstance(compiled, Grammar):
        return f"{counted(len(compiled.types), 'lexical type')}, {len(compiled.entries):,} known"
    if compiled.committee:
        members = (f"\n  {member.label}: {_summary(member)}" for member in compiled.committee)
        return f"a committee of {len(compiled.committee)}{''.join(members)}"
    rules = counted(len(compiled.rules) + len(compiled.classes), "rule")
    return (
        f"{rules}, {counted(len(compiled.symbols()), 'symbol')}, {len(compiled.adaptors):,} adapted"
    )


def _check_corpus(grammar: "Grammar | Inventory", source: str, reading: Reading) -> None:
    from gramlet.runtime.data.reader import read_corpus
    from gramlet.runtime.ir.binding import bind
    from gramlet.runtime.ir.grounding import class_members
    from gramlet.runtime.ir.resolution import check_suited, resolve, unmatched_settings

    if not isinstance(grammar, Grammar):
        raise GramletError(
            "--corpus is for adaptor grammars; `run` lists the words that fit no type"
        )
    corpus = read_corpus(source, grammar, reading)
    kind = corpus.cutting.kind
    check_suited(grammar, corpus.name, corpus.alphabet, corpus.units)
    for warning in unmatched_settings(grammar, corpus.alphabet, corpus.units, kind):
        say(f"warning: {warning}")
    members = resolve(grammar, corpus.alphabet, corpus.units, corpus.offsets).members
    classes = (class_members(member, sorted(corpus.alphabet), kind) for member in members)
    for symbol, units in dict.fromkeys((s, tuple(u)) for own in classes for s, u in own.items()):
        shown = " ".join(units[:_MOST_UNITS]) + " ..." * (len(units) > _MOST_UNITS)
        print(f"  {symbol} ({counted(len(units), 'unit')}): {shown}".rstrip(), flush=True)
    for label, member in {member.label: member for member in members}.items():
        _check_lines(bind(member, corpus.alphabet, kind), corpus, label or "the grammar")


def _check_lines(tables: "Tables", corpus: "Corpus", subject: str) -> None:
    """An error explains the first lines that fail. Before it come the numbers of all."""
    from gramlet.runtime.engine.parser import Parser
    from gramlet.runtime.learners.adaptor.coverage import derivable_lines, short_lines

    lines = short_lines(corpus, skip=False)
    failed = lines[~Parser(tables).derivable(corpus.utterances(lines, 0))]
    if len(failed):
        numbers = " ".join(map(str, corpus.numbers[failed[:_MOST_LINES]].tolist()))
        print(f"  lines without a tree: {numbers}{' ...' * (len(failed) > _MOST_LINES)}")
        derivable_lines(tables, 0, corpus, skip=False)
    print(f"{corpus.name}: {subject} derives all {counted(len(lines), 'line')}")
