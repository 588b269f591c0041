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


def holds(load: Load, limit_ms: float, seconds: float) -> Callable[[float], bool]:
    def attempt(rate: float) -> bool:
        first = p99_ms(load, rate, seconds)
        # On a shared machine a near miss is as likely to be noise.
        return first <= limit_ms or (first <= 3 * limit_ms and p99_ms(load, rate, seconds) <= limit_ms)

    return attempt


def search(attempt: Callable[[float], bool], start: float, stride: int) -> Generator[Figures, None, float]:
    """Goes up or down by `stride` steps until the outcome changes, then bisects. Yields after each attempt."""
    held, failed, step = -math.inf, math.inf, 0
    while failed - held > 1:
        if step < -MOST_STEPS_DOWN:
            raise RuntimeError(f"the server does not hold even {start * STEP**failed:.0f}")
        held, failed = (step, failed) if attempt(start * STEP**step) else (held, step)
        if math.isinf(failed - held):
            step += stride if step == held else -stride
        else:
            step = int(held + failed) // 2
        yield {}
    return float(start * STEP**held)


def outcome(steps: Generator[Figures, None, float]) -> float:
    """Runs a search without giving way."""
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return float(end.value)


def highest_rate(load: Load, start: float, limit_ms: float, seconds: float) -> float:
    p99_ms(load, start, 1)
    return outcome(search(holds(load, limit_ms, seconds), start, stride=4))
