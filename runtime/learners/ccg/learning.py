"""From examples to a lexicon, by whichever learner the options name."""

from gramlet.runtime.data.examples import Examples
from gramlet.runtime.learners.ccg.belief import learn_by_belief
from gramlet.runtime.learners.ccg.gold import learn_from_gold
from gramlet.runtime.learners.ccg.lexicons.lexicon import Lexicon
from gramlet.runtime.learners.ccg.options import Options
from gramlet.runtime.learners.ccg.signs.graph import SignGraph
from gramlet.runtime.learners.ccg.task import Outcome, Task, Watchers
from gramlet.runtime.learners.ccg.units import allowed_cuts


def task_for(graph: SignGraph, examples: Examples, options: Options) -> Task:
    units = "morphemes" if options.learner == "gold" else options.units
    cuts = allowed_cuts(examples, units, graph.inventory.syllables, options.seed)
    return Task(graph, examples, cuts)


def learn(task: Task, options: Options, watchers: Watchers, jobs: int | None = None) -> Outcome:
    if options.learner == "gold":
        return learn_from_gold(task)
    if options.learner == "belief":
        return learn_by_belief(task, options.rate, options.initial_weight, options.passes)
    # Only now, so that the other learners do not wait for the sampler to load.
    from gramlet.runtime.learners.ccg.sampler import Sampling
    from gramlet.runtime.learners.ccg.sampling.corpus import SignCorpus
    from gramlet.runtime.learners.ccg.sampling.start import first_parses

    if not any(problem.meaning.roots for problem in task.problems):
        return Outcome(task.lexicon({}), [()] * len(task.problems))
    corpus = SignCorpus(task, options.discount, options.concentration)
    start = first_parses(task) if options.init == "belief" else []
    return Sampling(task, corpus, options.schedule(), start, watchers).run(jobs)


def lexicon_of(
    graph: SignGraph, examples: Examples, options: Options, jobs: int | None = None
) -> Lexicon:
    outcome = learn(task_for(graph, examples, options), options, Watchers(), jobs)
    if not outcome.finished:
        raise KeyboardInterrupt  # half a run must not be scored as a whole one
    return outcome.lexicon
