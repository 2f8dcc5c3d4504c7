import threading

import pytest

from gramlet.runtime.studies.scheduling import Work, perform_all


@pytest.mark.parametrize(
    ("chains", "jobs", "first_shares"),
    [([1] * 5, 2, [1, 1]), ([8, 8], 2, [2]), ([4], 3, [3]), ([4] * 9, 6, [2, 4])],
)
def test_all_the_jobs_are_used_and_no_more(chains, jobs, first_shares):
    shares, busy, peak = [], {}, []
    together = threading.Barrier(len(first_shares), timeout=30)

    def work(place):
        def perform(share):
            busy[place] = share
            peak.append(sum(list(busy.values())))
            if place < len(first_shares):
                shares.append(share)
                together.wait()
            del busy[place]

        return Work(chains[place], perform)

    ended = perform_all(list(map(work, range(len(chains)))), jobs, None, threading.Event())
    assert dict(ended) == dict.fromkeys(range(len(chains)))
    assert (sorted(shares), max(peak)) == (first_shares, jobs)
