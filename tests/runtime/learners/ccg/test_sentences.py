import json
import math
import pickle
from functools import cache

import pytest
from reference.scenes import CLAUSES, ORDERS, Language, f_score

import gramlet
from gramlet import GramletError, ccg
from gramlet.api.grammars import inventory_of
from gramlet.cli import main
from gramlet.runtime.ir.categories import FORWARD, Functor, accepts
from gramlet.runtime.ir.tables import Utterances
from gramlet.runtime.ir.terms import parse_term
from gramlet.runtime.learners.ccg.meanings import steps
from gramlet.runtime.learners.ccg.sentences.cues import Cues
from gramlet.runtime.learners.ccg.sentences.expectations import Expectations
from gramlet.runtime.learners.ccg.sentences.items import Expression, beside, role_of
from gramlet.runtime.learners.ccg.sentences.network import Network
from gramlet.runtime.learners.ccg.sentences.proposal import Proposal
from gramlet.runtime.learners.ccg.sentences.rules import ReadingRules
from gramlet.runtime.learners.ccg.signs.combinators import sign_of

QUICK = {"chains": 3, "sweeps": 40, "jobs": 1}
TOWNS = {"ash": "ash", "elm": "elm", "new oak": "new_oak", "yew": "yew", "fir": "fir"}
UNUSED = {"old bay": "old_bay"}
QUESTIONS = {  # `ask`, `town` and `_` have no word, and `the` and `please` have no constant
    "the mayor of {} please": "ask(mayor(town({}, _)))",
    "the river in {}": "ask(river(town({}, _)))",
    "count the river in {} please": "ask(count(river(town({}, _))))",
    "age of the mayor of {}": "ask(age(mayor(town({}, _))))",
    "age of {}": "ask(age(town({}, _)))",
}
ROWS = [
    (words.format(name), lf.format(constant))
    for words, lf in QUESTIONS.items()
    for name, constant in TOWNS.items()
]
NAMES = list((TOWNS | UNUSED).items())


def table(path, rows):
    path.write_text("".join(f"{word}\t{lf}\n" for word, lf in [("word", "lf"), *rows]), "utf-8")
    return str(path)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("towns")
    known = table(folder / "names.tsv", NAMES)
    test = [("age of old bay", "ask(age(town(old_bay, _)))"), ("age of elm", "ask(elm)")]
    options = {"known": known, "test": table(folder / "test.tsv", test), **QUICK}
    return ccg.fit("sentence-grammar", ROWS, folder / "model", **options)


def best(model, sentence):
    return model.parse(sentence, 1)[0].lf


@pytest.mark.parametrize("order", ORDERS)
def test_each_word_order_is_learned_from_three_candidates(order):
    language = Language(order, seed=ORDERS.index(order))
    model = ccg.fit("sentence-grammar", language.rows(200), **QUICK)
    assert f_score(model.lexicon, language.lexicon(features=True)) >= 0.95
    assert all(best(model, words) == lf for words, lf in language.rows(10, candidates=1))


@pytest.mark.parametrize("units", ["characters", "tokens"])
def test_candidates_work_for_an_inventory_of_ones_own(units):
    language, inventory = Language("vso", seed=7), gramlet.compile(f"units {units}\n{CLAUSES}")
    model = ccg.fit(inventory, language.rows(200), **QUICK)
    assert f_score(model.lexicon, language.lexicon(features=False)) >= 0.95
    assert all(best(model, words) == lf for words, lf in language.rows(5, candidates=1))


def test_the_meaning_that_was_said_is_picked_out():
    language = Language("sov", seed=8)
    rows = language.rows(150)
    model, words = ccg.fit("sentence-grammar", rows, **QUICK), language.words
    for (sentence, _), (_, meaning, _) in zip(rows, model.choices, strict=True):
        assert sorted(map(words.get, meaning.constants())) == sorted(sentence.split())


def test_three_arguments():
    people = ["ann", "bo", "cy", "di"]
    rows = [
        (f"{giver} {taker} {gift} {verb}", f"{verb}({giver}, {gift}, {taker})")
        for verb in ("give", "show")
        for gift in ("tea", "pen")
        for giver in people
        for taker in people
        if giver != taker
    ]
    model = ccg.fit("sentence-grammar", rows[1:], **QUICK)
    assert best(model, rows[0][0]) == rows[0][1]


def test_a_new_combination_is_read(model):
    assert best(model, "count the mayor of elm please") == "ask(count(mayor(town(elm, _))))"


def test_a_known_name_needs_no_example(model):
    [reading] = model.parse("the mayor of old bay", 1)
    assert reading.lf == "ask(mayor(town(old_bay, _)))"
    assert ccg.Item("old bay", "N[old_bay]", "old_bay") in reading.items


@pytest.mark.parametrize(
    ("sentence", "lf"),
    [
        ("the mayors of Elm", "ask(mayor(town(elm, _)))"),
        ("the mayor of zzyzx", "ask(mayor(town(?, _)))"),
    ],
)
def test_a_new_word_does_no_harm(model, sentence, lf):
    [reading] = model.parse(sentence, 1)
    assert (reading.form, reading.lf) == (sentence, lf)


def test_a_new_word_may_mean_nothing_or_a_constant(model):
    found = {reading.lf for reading in model.parse("ummm the mayor of elm", 3)}
    assert found >= {"ask(mayor(town(elm, _)))", "ask(age(mayor(town(elm, _))))"}


def test_a_sentence_of_new_words_has_readings(model):
    readings = model.parse("qq jj zz")
    shares = [reading.probability for reading in readings]
    assert len({reading.lf for reading in readings}) == len(readings) > 1
    assert shares == sorted(shares, reverse=True)
    assert 0.9 < sum(shares) < 1 + 1e-9


def test_the_test_is_scored_by_exact_meanings(model):
    assert model.record["scores"]["test"]["exact"]["recall"] == 0.5


def test_what_is_generated_reads_back(model):
    lf = "ask(count(river(town(new_oak, _))))"
    [said] = model.generate(lf, 1)
    assert "new oak" in said.form
    assert best(model, said.form) == lf


def test_a_stored_model_reads_alike(model):
    wanted = [(each.lf, each.probability) for each in model.parse("age of the fir river")]
    for copy in (gramlet.load(model.path), pickle.loads(pickle.dumps(model))):
        assert [
            (each.lf, each.probability) for each in copy.parse("age of the fir river")
        ] == wanted


def test_a_corrected_lexicon_is_used(model, tmp_path):
    model.save(tmp_path / "copy")
    with (tmp_path / "copy/lexicon.tsv").open("a", encoding="utf-8") as stream:
        stream.write("chief\tN[mayor]/N\t\\x. mayor(x)\t5\tword\n")
    assert best(gramlet.load(tmp_path / "copy"), "the chief of elm") == "ask(mayor(town(elm, _)))"


def test_a_stopped_run_resumes_to_the_same_result(tmp_path):
    def stop(sweep):
        if sweep.sweep == 25:
            raise StopIteration

    stopped = ccg.fit("sentence-grammar", ROWS, tmp_path / "run", callback=stop, **QUICK)
    assert not stopped.finished
    assert stopped.parse("age of elm")
    whole, resumed = ccg.fit("sentence-grammar", ROWS, **QUICK), gramlet.resume(tmp_path / "run")
    assert (dict(resumed.lexicon), resumed.choices) == (dict(whole.lexicon), whole.choices)


def test_names_can_be_given_later(tmp_path):
    ccg.fit("sentence-grammar", ROWS, tmp_path / "run", **QUICK)
    later = gramlet.resume(tmp_path / "run", known=table(tmp_path / "names.tsv", NAMES))
    assert best(later, "age of old bay") == "ask(age(town(old_bay, _)))"


def test_commands(model, tmp_path, capsys):
    def output(*arguments):
        assert not main([arguments[0], str(model.path), *arguments[1:]])
        return capsys.readouterr().out

    read = json.loads(output("parse", "age of new oak", "--json"))["readings"][0]
    assert (read["lf"], read["probability"] > 0.5) == ("ask(age(town(new_oak, _)))", True)
    assert "ash" in output("generate", "--lf", "ask(age(town(ash, _)))", "-n", "1")
    (tmp_path / "new.txt").write_text("age of new oak\n\n", "utf-8")
    assert output("segment", str(tmp_path / "new.txt")) == "age | of | new oak\n\n"
    output("report", "-o", str(tmp_path / "report.html"))
    assert "Silent constants" in (tmp_path / "report.html").read_text("utf-8")


def test_a_meaning_that_no_type_builds_is_reported():
    model = ccg.fit("sentence-grammar", [*ROWS[:3], ("a b c d e", "f(a, b, c, d)")], **QUICK)
    assert [(row["line"], "cannot build" in row["cause"]) for row in model.unparsed] == [(4, True)]


@pytest.mark.parametrize(
    ("grammar", "rows", "message"),
    [
        ("sentence-grammar", [("a " * 101, "a")], "examples:1: the sentence has 101 words"),
        ("sentence-grammar", [("a b", "f(a, b, c, d)")], "no derivation fits this sentence"),
        (f"units tokens\ncombinators >B\n{CLAUSES}", [("a b", "f(a)")], "application alone"),
    ],
)
def test_refusals(grammar, rows, message):
    with pytest.raises(GramletError, match=message):
        ccg.fit(gramlet.compile(grammar), rows)


def test_cues_tell_meanings_apart_by_a_distant_word():
    rows = [("how many cats", "count(cat)"), ("how old cats", "age(cat)")] * 3
    cues = Cues([tuple(words.split()) for words, _ in rows], [parse_term(lf) for _, lf in rows])
    counting, aging = cues.log_odds(("many",), map(parse_term, ["count(dog)", "age(dog)"]))
    assert counting > 0 > aging


@pytest.mark.parametrize("sentence", ["a", "f a", "the a f", "a g b"])
def test_the_chart_sums_what_an_enumeration_sums(sentence):
    rows = [
        ("a", "N[a]", "a"),
        ("b", "N[b]", "b"),
        ("", "N[b]", "b"),
        ("f", "N[f]/N", r"\x. f(x)"),
        ("g", r"(N[g]\N)/N", r"\x y. g(y, x)"),
        ("the", "N[a]/N[a]", r"\x. x"),
    ]
    inventory = inventory_of(
        r"""units tokens
        atom N : e
        type name = N[c] : c
        type before = N[f]/N : \x. f(x)
        type after = N[f]\N : \x. f(x)
        type between = (N[f]\N)/N : \x y. f(y, x)
        type leading = N[?c]/N[?c] : \x. x
        silent name, before"""
    )
    lexicon = ccg.Lexicon({ccg.Item(*row): weight for weight, row in enumerate(rows, 1)})
    heads = [("a", 0), ("b", 0), ("f", 1), ("g", 2)]
    network, expression = Network(inventory, lexicon, heads), Expression(lexicon, dict(heads))
    expected = Expectations(list(map(parse_term, ["f(a)", "g(a, b)", "f(g(b, a))"])), 2, 1)
    rules, words = ReadingRules(network, inventory.start, expression, expected), sentence.split()

    def joined(functor, argument, forward=None):
        category = functor.category
        if not isinstance(category, Functor) or not accepts(category.argument, argument.category):
            return
        if category.slash == FORWARD and forward is not False:
            yield sign_of(">", [functor, argument])
        elif category.slash != FORWARD and not forward:
            yield sign_of("<", [argument, functor])

    @cache
    def derivations(start, end):
        """Each as its sign, weight and depth."""
        span, found = tuple(words[start:end]), []
        for sign in network.lexical:
            if not role_of(sign).is_filler:
                found.append((sign, expression.probability(sign, span), 0))
                continue
            for middle in range(start + 1, end):
                for host, weight, depth in derivations(middle, end):
                    weight *= depth == 0  # a silent functor has no fillers
                    item = beside(sign, host.category), tuple(words[start:middle])
                    found += [
                        (each, weight * expression.probability(*item), 0)
                        for each in joined(sign, host)
                    ]
        for middle in range(start + 1, end):
            for left, one, _ in derivations(start, middle):
                for right, other, _ in derivations(middle, end):
                    results = (*joined(left, right, True), *joined(right, left, False))
                    found += [(each, one * other, 0) for each in results]
        found = [each for each in found if each[1]]
        silent = {
            str(sign.term): sign for sign in network.lexical if str(sign.category) != r"N[f]\N"
        }
        for sign, weight, depth in found:  # the list grows meanwhile
            if sign.term.head == "g":  # b has been met under g
                more = weight * expression.probability(silent["b"], ())
                found += [(each, more, depth) for each in joined(sign, silent["b"])]
            if depth < 3:
                more = weight * expression.probability(silent[r"\x. f(x)"], ())
                found += [(each, more, depth + 1) for each in joined(silent[r"\x. f(x)"], sign)]
        return found

    total = sum(
        weight * math.prod(expected.probability(*event) for event in steps(sign.term, 1))
        for sign, weight, _ in derivations(0, len(words))
        if not sign.term.lambdas
    )
    units = [rules.tables.units.index(word) for word in words]
    [found] = Proposal(rules, expected).log_probabilities(Utterances.of([units], rules.root))
    assert found == pytest.approx(math.log(total))
