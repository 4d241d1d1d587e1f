"""How the time and the memory of `add` grow with ten times the mail and ten times the customers."""

import json
from statistics import fmean

from tests.benchmarks.speed.bench import Figure

_EACH_SIDE = (
    3  # usual imports before and after the large one, since one alone is too short for a machine whose speed wanders
)


def measure(bench):
    before = [bench.imported(bench.usual)[1] for _ in range(_EACH_SIDE)]
    _, large = bench.imported(bench.large)
    after = [bench.imported(bench.usual)[1] for _ in range(_EACH_SIDE)]
    assert json.loads(large.output)["new"] == bench.large
    seconds, usual = (
        fmean(each.seconds for each in before + after),
        min(before + after, key=lambda each: each.megabytes),
    )
    ratio = large.seconds / seconds
    figure = f"{ratio:.1f} times: {large.seconds:.0f} s against {seconds:.1f} s"
    yield Figure("Ten times the data: import time", figure, "At most 12 times", ratio <= 12)
    work, target = "Ten times the data: memory", "At most twice"
    if not usual.megabytes:
        yield Figure(work, "This system has no /proc", target, None)
        return
    ratio = large.megabytes / usual.megabytes
    figure = f"{ratio:.1f} times: {large.megabytes:.0f} MB against {usual.megabytes:.0f} MB"
    yield Figure(work, figure, target, ratio <= 2)
