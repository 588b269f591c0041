"""The highest rate at which a server keeps up."""

import math

from .rig import Load


def p99_ms(load: Load, rate: float, seconds: float) -> float:
    """Infinite unless everything arrived."""
    load.tell("trial", rate, seconds)
    if not (trial := load.answer()):
        # The server dropped a client, which fails this rate and must not fail the lower ones.
        load.restart()
    return float(trial["p99_ms"]) if trial.get("complete") else math.inf


def highest_rate(load: Load, start: float, limit_ms: float, seconds: float) -> float:
    """Doubles the rate until the server is swamped, then bisects above the best rate that held, to steps of 9%."""

    def attempt(rate: float) -> float:
        first = p99_ms(load, rate, seconds)
        # On a shared machine a near miss is as likely to be noise.
        return min(first, p99_ms(load, rate, seconds)) if limit_ms < first <= 3 * limit_ms else first

    p99_ms(load, start, 1)
    best, rate = 0.0, start
    while attempt(rate) <= limit_ms:
        best, rate = rate, rate * 2
    if not best:
        raise RuntimeError(f"the server does not hold even {start} a second")
    for factor in (2**0.5, 2**0.25, 2**0.125):
        if attempt(best * factor) <= limit_ms:
            best *= factor
    return best
