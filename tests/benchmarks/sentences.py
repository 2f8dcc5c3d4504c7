"""Learning from sentences, with default options.

GRAMLET_CORPORA=... python tests/benchmarks/sentences.py [orders] [folds] [questions]
"""

import os
import runpy
import sys
import time
from pathlib import Path
from statistics import mean

from gramlet import ccg, compile

SCENES = runpy.run_path(str(Path(__file__).parent.parent / "reference" / "scenes.py"))


def orders():
    """Lexicon F in each basic word order, from 300 sentences with three candidate meanings."""
    inventories = {"sentence-grammar": "sentence-grammar", "clauses": compile(SCENES["CLAUSES"])}
    for name, inventory in inventories.items():
        for seed, order in enumerate(SCENES["ORDERS"]):
            language = SCENES["Language"](order, seed)
            lexicon = ccg.fit(inventory, language.rows(300), jobs=1).lexicon
            f = SCENES["f_score"](lexicon, language.lexicon(features=name != "clauses"))
            print(f"{name:18}{order}  F {f:.3f}  {len(lexicon)} items", flush=True)


def folds():
    """Exact meanings in five folds of the training questions."""
    _each_language(lambda _: {"folds": 5}, lambda model: model.record["folds"]["exact"]["mean"])


def questions():
    """Exact meanings of the test questions. The time is that of learning and testing."""
    _each_language(lambda test: {"test": test}, lambda model: vars(model.test_scores["exact"]))


def _each_language(options_for, score_of):
    shares = []
    for table in sorted(Path(os.environ["GRAMLET_CORPORA"], "geoquery").glob("*-train.tsv")):
        language, begun = table.name.removesuffix("-train.tsv"), time.process_time()
        names, test = (table.with_name(f"{language}-{part}.tsv") for part in ("names", "test"))
        model = ccg.fit("sentence-grammar", table, known=names, jobs=1, **options_for(test))
        shares.append(score_of(model)["recall"])
        print(f"{language:10}{shares[-1]:.3f}  {time.process_time() - begun:.0f} s", flush=True)
    print(f"{'mean':10}{mean(shares):.3f}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["orders", "questions"]:
        {"orders": orders, "folds": folds, "questions": questions}[part]()
