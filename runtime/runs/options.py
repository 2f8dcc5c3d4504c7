"""Every option of a run. A learner names those that it takes, and the others are refused."""

from dataclasses import dataclass
from sys import float_info
from typing import Annotated, Any, Literal

from msgspec import Meta

from gramlet.runtime.data.reading import Reading
from gramlet.runtime.schema import Count, Natural, Positive, Schema, Share, Texts, option

_COMMON, _SCORES, _SAMPLER, _CCG = "Common", "Scores", "Sampler", "CCG inventories"
_BASELINES, _RUNNING, _TREES = "Baselines", "Running", "Writing trees"

Chains = Annotated[int, Meta(ge=1, le=1000, description="a whole number from 1 to 1,000")]
Alternatives = Annotated[int, Meta(ge=1, le=10_000, description="from 1 to 10,000")]
Parts = Annotated[int, Meta(ge=2, description="a whole number of at least 2")]
Concentration = Annotated[float, Meta(ge=1e-12, le=1e12, description="from 1e-12 to 1e12")]
Rate = Annotated[float, Meta(gt=0, le=1, description="above 0 and at most 1")]
Probability = Annotated[float, Meta(ge=0, le=1, description="from 0 to 1")]
Belief = Annotated[float, Meta(ge=1e-9, lt=1, description="at least 1e-9 and under 1")]
Seconds = Annotated[float, Meta(ge=0, le=float_info.max, description="0 or more seconds")]


@dataclass(frozen=True)
class Options(Reading):
    """What decides a run's result. The defaults are the learner's."""

    sweeps: Count | None = option(
        "Passes over the corpus, for each chain. Default: 1000, falling to 200 past 100,000 units "
        "unless --burn-in, --thin or --anneal-sweeps is given; 200 for a committee; 60 for CCG.",
        _COMMON,
    )
    chains: Chains | None = option(
        "Independent chains, which all vote. Default: 4; 16 for sentences.", _COMMON
    )
    seed: Natural | None = option("One seed gives one result. Default: 0.", _COMMON)
    set: dict[str, Any] | None = option(
        "NAME=VALUE, or NAME=@FILE for a list: overrides a param of the grammar. Repeatable.",
        _COMMON,
    )
    segment: Texts = option(
        "A symbol at which to cut, or a pattern such as 'Func*'. Repeatable. Default: the "
        "grammar's, else Word.",
        _COMMON,
        (),
    )
    known: Any = option(
        "Right analyses of some lines, in any gold format, whether or not the corpus has them. "
        "They are learned from, come out as given, and are left out of the scores.",
        _COMMON,
        file=True,
    )
    prefix: Count | None = option("Learn from only so many utterances, from the start.", _COMMON)
    keep_format: bool = option(
        "Also write formatted.txt: the cuts in the corpus's own format, to be read back.",
        _COMMON,
        False,
    )
    skip_unparsable: bool = option(
        "Pass over lines that the grammar cannot derive, or that are too long. They stay uncut, "
        "and are scored so.",
        _COMMON,
        False,
    )

    gold: Any = option(
        "Gold for the scores: the corpus segmented, or a table of words and their morphs.",
        _SCORES,
        file=True,
    )
    test: Any = option(
        "Held-out gold, which is scored and never learned from: text in any gold format or, for "
        "CCG, a table like the corpus.",
        _SCORES,
        file=True,
    )
    hold_out: Count | None = option(
        "Take so many utterances from the end of the corpus, and treat them as --test.", _SCORES
    )
    folds: Parts | None = option(
        "Also score held-out text, by cross-validation in so many contiguous parts.", _SCORES
    )

    burn_in: Natural | None = option(
        "Sweeps before the first sample is kept. Default: half of them.", _SAMPLER
    )
    thin: Count | None = option(
        "Keep every Nth sweep after that. Default: enough for 100 samples a chain, at most 10.",
        _SAMPLER,
    )
    threshold: Share | None = option(
        "Cut where more than this share of the kept samples do. Default: the grammar's, else 0.5.",
        _SAMPLER,
    )
    concentration: Concentration | None = option(
        "Fix every adaptor's concentration, whatever the grammar says.", _SAMPLER
    )
    discount: Share | None = option(
        "Fix every adaptor's discount, whatever the grammar says.", _SAMPLER
    )
    init: Literal["batch", "incremental", "belief"] | None = option(
        "First analyses: each from the prior (batch, the default), or given those before it. "
        "For CCG the default is the belief learner's.",
        _SAMPLER,
    )
    relabel: bool | None = option(
        "Resample the labels of the restaurants' tables. Default: yes.",
        _SAMPLER,
        flags=("--no-relabel",),
    )
    anneal: Positive | None = option(
        "The first sweep's temperature, which falls geometrically to 1.", _SAMPLER
    )
    anneal_sweeps: Natural | None = option(
        "How long the cooling takes. Default: half of the burn-in.", _SAMPLER
    )

    learner: Literal["sampler", "belief", "gold"] | None = option(
        "sampler (the default); belief, the paper's Algorithm 1; or gold, from the morphemes "
        "column.",
        _CCG,
    )
    rate: Rate | None = option("The belief learner's learning rate. Default: 0.01.", _CCG)
    initial_weight: Belief | None = option("Its belief in a new item. Default: 0.1.", _CCG)
    passes: Count | None = option(
        "Its passes over the table. Default: until one adds no item.", _CCG
    )

    measure: Literal["forward", "backward", "mutual"] | None = option(
        "For tp: the forward (the default) or backward probability, or mutual information.",
        _BASELINES,
    )
    cutoff: Literal["relative", "absolute"] | None = option(
        "For tp: cut where that is lower than on both sides (relative, the default), or at most "
        "its mean (absolute).",
        _BASELINES,
    )
    variant: Literal["phrasal", "lexical", "gold"] | None = option(
        "For dibs: learn from the edges of utterances (phrasal), of known words (lexical), or "
        "from known cuts (gold). Default: the last that --known allows.",
        _BASELINES,
    )
    cut_rate: Probability | None = option(
        "For random and dibs: the share of gaps that are cuts. Default: that of --known, else 0.5.",
        _BASELINES,
    )
    window: Count | None = option(
        "For puddle: how many units beside a word must be known as word edges. Default: 2.",
        _BASELINES,
    )
    by_frequency: bool = option(
        "For puddle: prefer the most frequent word to the shortest.", _BASELINES, False
    )
    rotations: Count | None = option(
        "For puddle: so many passes each cut the part of the corpus that they hear last. "
        "Default: 5.",
        _BASELINES,
    )


@dataclass(frozen=True)
class Running(Schema):
    """How a run is carried out. None of this changes its result."""

    jobs: Count | None = option(
        "How many chains run at once. Default: one for each core.",
        _RUNNING,
        flags=("--jobs", "-j"),
    )
    scheduler: str | None = option(
        "Run the chains on this Dask scheduler: its address or its scheduler file.", _RUNNING
    )
    samples: str | None = option(
        "Write every kept segmentation to this file, with a blank line after each.", _RUNNING
    )
    overwrite: bool = option(
        "Replace an existing result.", _RUNNING, False, flags=("--force", "--overwrite")
    )
    checkpoint_every: Seconds = option("Seconds between checkpoints. Default: 5.", _RUNNING, 5.0)
    progress: bool = option("Show each chain's progress.", _RUNNING, False, flags=())
    executor: Any = option(
        "A concurrent.futures.Executor to run the chains on, in place of threads.",
        _RUNNING,
        flags=(),
    )
    callback: Any = option(
        "Gets a Sweep after every sweep, and may raise StopIteration to end the run.",
        _RUNNING,
        flags=(),
    )


@dataclass(frozen=True)
class TreeStyle(Schema):
    """What `parse` and `generate` share."""

    count: Count | None = option(
        "How many to print. Default: the best tree, 10 strings, or every CCG derivation.",
        _COMMON,
        flags=("--count", "-n", "--best"),
    )
    seed: Natural = option("For what is drawn at random. Default: 0.", _COMMON, 0)
    json: bool = option(
        "Write JSON, an object a line, in place of brackets that NLTK reads.", _TREES, False
    )
    py_cfg: bool = option("Write brackets as py-cfg does.", _TREES, False)
    adapted_only: bool = option("Show only the root and the adapted symbols.", _TREES, False)


@dataclass(frozen=True)
class Parsing(TreeStyle):
    sample: bool = option("Draw the trees at random, in place of the best.", _COMMON, False)
    training: bool = option(
        "In place of TEXT: the trees of the training corpus, as the best chain last had them.",
        _COMMON,
        False,
    )
    bare: bool = option("Leave the log probabilities out.", _TREES, False)


@dataclass(frozen=True)
class Generating(TreeStyle):
    lf: str | None = option("For CCG: the logical form to express, such as 'plu(cat)'.", _COMMON)
    longest: Count = option(
        "A string of more units than this is drawn again. Default: 1000.", _COMMON, 1000
    )
    trees: bool = option("Print the strings' trees.", _TREES, False)


@dataclass(frozen=True)
class Glossing(Schema):
    count: Count = option(
        "Also list so many readings of each word that has several, with their probabilities.",
        _COMMON,
        1,
        flags=("--count", "-n"),
    )
    json: bool = option("Write JSON, an object for each sentence.", _COMMON, False)


@dataclass(frozen=True)
class Segmenting(Schema):
    each_word: bool = option(
        "Cut inside each word of running text, and keep punctuation, spacing and case.",
        _COMMON,
        False,
    )
    separator: str | None = option(
        "What marks a cut. Default: a space, or with --each-word + (| if + is a letter).", _COMMON
    )
    keep_format: bool = option(
        "Write the cuts in the text's own format, with its tokens and marks.", _COMMON, False
    )
    threshold: Share | None = option(
        "Cut where the vote is above this share. Default: the run's.", _COMMON
    )
    count: Alternatives | None = option(
        "Print so many of each line's most probable segmentations, each with its probability, and "
        "then a blank line.",
        _COMMON,
        flags=("--count", "-n"),
    )
    probabilities: bool = option(
        "Add a column: the probability of a cut in each gap between units.", _COMMON, False
    )
    log_probability: bool = option(
        "Add a column: the line's log probability. The total goes to standard error.",
        _COMMON,
        False,
    )
    seed: Natural = option(
        "For the random baseline; other models draw nothing. Default: 0.", _COMMON, 0
    )
