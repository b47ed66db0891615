"""Time the survey, and list its cases from the worst ratio to the best.

Run it as `python -m asv_bench.survey [PATTERN]` on an otherwise idle machine.
"""

import argparse
import re
import statistics
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from asv_bench.measurement import Measurement
from asv_bench.racing import race
from asv_bench.survey.calls import CALLS, Call
from asv_bench.survey.variations import Variation, variations

SECONDS = 0.03
#: A machine's speed drifts, so both sides of a race this close are timed in several rounds.
CLOSE, ROUNDS = 2, 5


def measure(name: str, call: Call, variation: Variation, seed: int) -> Measurement:
    rng = np.random.default_rng(seed)
    count = variation.tables * call.variety if variation.tables > 1 else 1
    tables = [variation.shape(rng, variation.rows) for _ in range(count)]
    cases = [call.make(values, variation.way_in) for values in tables]

    def time_each(contestant: Callable[..., Any]) -> tuple[Any, list[float]]:
        results, times = race(lambda: [contestant(*case) for case in cases], (), SECONDS)
        return call.essence(results[0]), [seconds / len(cases) for seconds in times]

    ours, times = time_each(call.ours)
    found = Measurement(name, min(times), times[0])
    for peer, theirs in call.peers.items():
        try:
            result, times = time_each(theirs)
        except (ValueError, TypeError, AttributeError, AssertionError):
            continue  # the peer does not take this table
        found.peers[peer] = min(times)
        if not call.agrees(ours, result):
            found.differing.append(peer)
    for _ in range(ROUNDS - 1 if found.peers and found.ratio < CLOSE else 0):
        found.seconds = min(found.seconds, *time_each(call.ours)[1])
        peer = found.fastest_peer
        found.peers[peer] = min(found.peers[peer], *time_each(call.peers[peer])[1])
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression for names")
    parser.add_argument("--seed", type=int, default=0, help="another seed gives other tables")
    options = parser.parse_args()

    warnings.simplefilter("ignore")
    survey = []
    for call in CALLS:
        for variation in variations(call.rows):
            name = f"survey/{call.name}/{variation.name}"
            if re.search(options.pattern, name) and not re.search(call.but, variation.name):
                try:
                    survey.append(measure(name, call, variation, options.seed))
                except (ValueError, TypeError) as error:
                    print(f"{name} is refused: {error}", flush=True)
                else:
                    survey[-1].save()
    survey = sorted((found for found in survey if found.peers), key=lambda found: found.ratio)
    print(*survey, sep="\n")
    if survey:
        print(f"geometric mean {statistics.geometric_mean(found.ratio for found in survey):.2f}x")


if __name__ == "__main__":
    main()
