"""Checks best trees on many random grammars with extreme weights. The tests run the first few.

python tests/benchmarks/best_trees.py [GRAMMARS] [LONGEST LINE]
"""

import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from reference.extreme_grammars import check_best_trees


def main(grammars=2000, longest=500):
    """One grammar in ten may have a line of the full length, as those take most of the time."""
    failures = 0
    for seed in range(grammars):
        try:
            check_best_trees(seed, longest if seed % 20 < 2 else longest // 5)
        except Exception as error:
            failures += 1
            print(f"seed {seed}: {error!r:.200}", flush=True)
        if seed % 100 == 99:
            print(
                f"{seed + 1} grammars, {failures} failures, {time.process_time():.0f} s", flush=True
            )
    return failures > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
