"""The highest rate at which a server keeps up."""

import math
from collections.abc import Callable, Generator

from .rig import Figures, Load

# The rates that are tried are 9% apart.
STEP = 2 ** (1 / 8)
MOST_STEPS_DOWN = 32


def p99_ms(load: Load, rate: float, seconds: float) -> float:
    """Infinite unless everything arrived."""
    load.tell("trial", rate, seconds)
    if not (trial := load.answer()):
        # The server dropped a client, which fails this rate and must not fail the lower ones.
        load.restart()
    return float(trial["p99_ms"]) if trial.get("complete") else math.inf


def search(
    trial: Callable[[float], float], start: float, stride: int, limit_ms: float, swamped_ms: float
) -> Generator[Figures, None, float]:
    """Climbs by `stride` steps until the p99 passes `swamped_ms`, then bisects above the best rate that held.

    On a shared machine a miss may be noise, so it gets a second trial. Yields after each trial.
    """
    delays, step = dict[int, float](), 0
    while step >= -MOST_STEPS_DOWN:
        delays[step] = math.inf
        for _ in range(2):
            if delays[step] > limit_ms:
                delays[step] = min(delays[step], trial(start * STEP**step))
                yield {}
        best = max((tried for tried, ms in delays.items() if ms <= limit_ms), default=None)
        if best is None:
            step = min(delays) - stride
        elif delays[top := max(delays)] <= swamped_ms:
            step = top + (stride if top == best else 2 * stride)
        elif (missed := min(tried for tried in delays if tried > best)) > best + 1:
            step = (best + missed) // 2
        else:
            return float(start * STEP**best)
    raise RuntimeError(f"the server does not hold even {start * STEP ** min(delays):.0f}")


def search_rates(
    load: Load, start: float, stride: int, limit_ms: float, seconds: float
) -> Generator[Figures, None, float]:
    return search(lambda rate: p99_ms(load, rate, seconds), start, stride, limit_ms, swamped_ms=3 * limit_ms)


def outcome(steps: Generator[Figures, None, float]) -> float:
    """Runs a search without giving way."""
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return float(end.value)


def highest_rate(load: Load, start: float, limit_ms: float, seconds: float) -> float:
    p99_ms(load, start, 1)
    return outcome(search_rates(load, start, 4, limit_ms, seconds))
