"""A corpus as text, to compare with what a test wrote."""

from gramlet.runtime.data.scores import Scorer


def units(corpus):
    return [" ".join(corpus.line(line)) for line in corpus.filled()]


def texts(corpus):
    return [line for line in corpus.text if line]


def gold(corpus):
    return corpus.gold and list(Scorer(corpus.text, corpus.gold).reference)
