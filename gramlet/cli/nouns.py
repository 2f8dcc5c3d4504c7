"""gramlet data nouns"""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from gramlet.cli.options import DASH, FLAG
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.messages import file_exists


def command(
    treebank: Annotated[str, DASH],
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    features: str | None = None,
    drop: str = "Number=Sing,Case=Nom",
    pos: str = "NOUN",
    encoding: str | None = None,
    force: Annotated[bool, FLAG] = False,
) -> None:
    """Make the table of words and logical forms that CCG learners read, from a treebank.

    Parameters
    ----------
    treebank
        A CoNLL-U file of Universal Dependencies, - for standard input, or a name from the list.
    output
        The table's file. Default: standard output.
    features
        Which features become constants, from the stem outwards; + fuses those that share a morph.
        Default: `Number,Person[psor]+Number[psor],Case`.
    drop
        Unmarked values, which give no constant.
    pos
        The parts of speech to take, such as NOUN,PROPN.
    encoding
        The file's encoding, if it is not UTF-8 and has no byte-order mark.
    force
        Replace an existing file.
    """
    from gramlet.runtime.data.catalogue import locate
    from gramlet.runtime.data.treebank import nouns_of
    from gramlet.runtime.files.tsv import write_rows, write_table

    source = treebank if treebank == "-" else locate(treebank)
    if output and output.exists() and source != "-" and output.samefile(source):
        raise GramletError(f"{output} is the treebank itself; choose another name")
    if output and output.exists() and not force:
        raise file_exists(output)
    chosen = None if features is None else _listed(features)
    nouns = nouns_of(source, chosen, _listed(drop), _listed(pos), encoding)
    if output:
        write_table(output, ("word", "lf"), nouns.rows)
    else:
        write_rows(sys.stdout, [("word", "lf"), *nouns.rows])
    sys.stdout.flush()
    notes = [f"{len(nouns.rows):,} words."]
    if nouns.skipped:
        notes.append(f"Left out {nouns.skipped:,}: abbreviated, foreign, mistyped, or no lemma.")
    if nouns.unused:
        unused = ", ".join(f"{name} ({count:,})" for name, count in nouns.unused.most_common())
        notes.append(f"Features not used: {unused}.")
    print(*notes, file=sys.stderr)


def _listed(text: str) -> list[str]:
    return [item for item in "".join(text.split()).split(",") if item]
