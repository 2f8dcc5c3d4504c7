from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from scipy.stats import ttest_ind

from gramlet import GramletError
from gramlet.runtime.files.grids import Grid, render
from gramlet.runtime.studies.plan import Layout
from gramlet.runtime.studies.record import Record, Trial
from gramlet.runtime.studies.significance import differences, find_row
from gramlet.runtime.studies.tabulation import tables_of


def table_of(cells, **layout):
    """`cells` gives the token F of each seed, or None for a failure, by grammar and thinning."""
    runs = [
        Trial({"grammar": grammar, "thin": thin, "seed": seed}, scores={"token_f": f} if f else {})
        for (grammar, thin), scores in cells.items()
        for seed, f in enumerate(scores)
    ]
    return tables_of(Record(Path(), "", [Layout(**layout)], runs))[0]


def test_cells_hold_the_mean_and_sample_deviation_over_seeds():
    cells = {("a", 1): [0.2, 0.4, 0.9], ("a", 2): [0.5, None], ("b", 1): [None]}
    assert table_of(cells, columns="thin").grid().rows == [
        ["grammar", "1", "2"],
        ["a", "0.500 ± 0.361", "0.500 (1 of 2)"],
        ["b", "–", ""],
    ]


def test_a_name_never_pools_different_settings():
    settings = [("x", 1, 5), ("x", 2, 5), ("y", 1, 6)]
    runs = [Trial({"name": n, "thin": thin, "sweeps": sweeps}) for n, thin, sweeps in settings]
    [table] = tables_of(Record(Path(), "", [Layout()], runs))
    assert (table.factors, list(table.rows)) == (
        ["name", "thin"],
        [("x", "1"), ("x", "2"), ("y", "1")],
    )


def test_welch_agrees_with_scipy():
    one, other = [0.71, 0.74, 0.69, 0.77], [0.62, 0.70, 0.55]
    [found] = differences(table_of({("a", 1): one, ("b", 1): other}), "a", "b")
    expected = ttest_ind(one, other, equal_var=False)
    assert found[2:] == pytest.approx((*expected.confidence_interval(), expected.pvalue))
    assert found.difference == pytest.approx(0.7275 - 1.87 / 3)


@pytest.mark.parametrize("other", [[0.25], [0.25, 0.25]])
def test_there_is_no_p_without_replicates_that_vary(other):
    [found] = differences(table_of({("a", 1): [0.5, 0.5], ("b", 1): other}), "a", "b")
    assert (found.difference, found.p) == (0.25, None)


def test_rows_are_found_by_their_labels():
    table = table_of({(grammar, thin): [0.5] for grammar in "ab" for thin in (1, 2)})
    assert find_row(table, "b,1") == find_row(table, "thin=1, b") == ("b", "1")
    with pytest.raises(GramletError, match="fits 2 rows: a,1; a,2"):
        find_row(table, "a")
    with pytest.raises(GramletError, match="no row is c"):
        find_row(table, "c")


def test_markdown_keeps_labels_as_text():
    labels = ["a|b", "<img src=x>", "*_x_*", "[a](b)", "`c`", "a\\|b", "&amp;", "~~x~~", "a\\"]
    text = render([table_of({(label, 1): [0.5] for label in labels}).grid()], "markdown")
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(text)
    cells = [token.children for token in tokens if token.type == "inline"][2:-1:2]
    assert [[(part.type, part.content) for part in cell] for cell in cells] == [
        [("text", label)] for label in labels
    ]


def test_latex_keeps_labels_as_text():
    grid = Grid("50%", [["a_b", "F"], [r"[\input{x}] & $#~^<", "1 ± 2"]], 1, "")
    text = " ".join(render([grid], "latex").split())
    assert r"\caption{50\%" in text
    assert r"a\_b & F \\" in text
    assert (
        r"{[}\textbackslash{}input\{x\}{]} \& \$\#\textasciitilde{}\textasciicircum{}\textless{}"
        r" & 1 $\pm$ 2 \\"
    ) in text


def test_the_terminal_gets_no_commands_and_aligns_wide_letters():
    grid = Grid("", [["name", "F"], ["中文字", "1"], ["\x1b[2J", "2"]], 1, "")
    assert render([grid], "terminal").splitlines()[2:] == ["中文字     1", "\\x1b[2J    2"]
