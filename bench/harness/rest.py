"""The CPU time that a deployment uses while nothing happens. The builds rest at the same time."""

import random
import time
from collections.abc import Callable, Generator

from .actions import Deployment, Usage
from .api import compact, token
from .processes import SECOND_CORE
from .rig import Figures, Rig, Turns

HEARTBEAT_SECONDS = 15
# A new room is renewed after a minute, and then at this interval.
RENEWAL_MINUTES = 10
READERS = 1600
# No two ratings are equal, so no match fits.
QUEUE = {"teams__red": 5, "teams__blue": 5, "rating_window": 0, "rating_window_per_s": 0}
QUEUE_SETTINGS = {f"queues__bench__{key}": value for key, value in QUEUE.items()}
# It has periods, so its job is scheduled, but none ends during a run.
PATTERN = '[boards."song@*"]\nperiod = "seasonal"\nseason_ends = ["2999-01-01"]'


def add_waiting(deployment: Deployment, count: int) -> None:
    """They must be the deployment's first connections."""
    dice = random.Random(1)
    deployment.add_users([token(f"waiting{number}", rating=dice.gauss(1500, 300)) for number in range(count)])
    deployment.load.order("ask", count, "queue.join", compact({"queue": "bench"}))


def window(deployment: Deployment, seconds: float) -> Generator[Figures, None, Usage]:
    """Returns the usage in a second. The other build's window opens meanwhile."""
    before, began = deployment.usage(), time.monotonic()
    yield {}
    time.sleep(max(0, began + seconds - time.monotonic()))
    return (deployment.usage() - before) * (1 / (time.monotonic() - began))


def steadily(deployment: Deployment, rounds: int) -> Turns:
    yield {}
    time.sleep(2)
    for _ in range(rounds):
        used = yield from window(deployment, HEARTBEAT_SECONDS)
        yield {"cores": used.seconds, "node's cores": used.node_seconds, "Redis's cores": used.redis_seconds}


def channels(count: int) -> Callable[[Rig, str, int], Turns]:
    def measure(rig: Rig, _: str, rounds: int) -> Turns:
        deployment = Deployment(rig, SECOND_CORE)
        deployment.load.order("connections", READERS)
        deployment.load.order("channels", count)
        yield from steadily(deployment, rounds)

    return measure


def waiting(count: int) -> Callable[[Rig, str, int], Turns]:
    def measure(rig: Rig, _: str, rounds: int) -> Turns:
        deployment = Deployment(rig, SECOND_CORE, **QUEUE_SETTINGS)
        add_waiting(deployment, count)
        yield from steadily(deployment, rounds)

    return measure


def boards(count: int) -> Callable[[Rig, str, int], Turns]:
    def measure(rig: Rig, _: str, rounds: int) -> Turns:
        deployment = Deployment(rig, SECOND_CORE, toml=PATTERN)
        scores = ((f"/boards/song@{each}/scores", {"user": f"u{each % 1000}", "score": each}) for each in range(count))
        deployment.api.call_each("POST", scores)
        made = deployment.api.call_each("GET", [("/board-patterns/song", None)])["total"]
        if made != count:
            raise RuntimeError(f"the pattern has {made} boards, not {count}")
        yield from steadily(deployment, rounds)

    return measure


def rooms(count: int) -> Callable[[Rig, str, int], Turns]:
    """Every room is renewed once in the first minute. What that minute has more than the next recurs only seldom."""

    def measure(rig: Rig, _name: str, _rounds: int) -> Turns:
        deployment = Deployment(rig, SECOND_CORE)
        deployment.api.add_rooms(count)
        first = (yield from window(deployment, 62)).seconds
        second = (yield from window(deployment, 60)).seconds
        cores = second + max(0, first - second) / RENEWAL_MINUTES
        yield {"cores": cores, "cores in the first minute": first, "cores in the second minute": second}

    return measure
