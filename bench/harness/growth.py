"""What one op costs as a deployment grows, and what Redis does as an audience grows."""

import statistics
import time
from collections.abc import Callable

from . import scripts
from .actions import NO_HEARTBEATS, Deployment
from .api import HOUR_MS, compact
from .processes import SECOND_CORE, await_true
from .rest import QUEUE_SETTINGS, add_waiting
from .rig import Figures, Rig

READERS = 100
RANK = "lobbyd:{b:bench}:rank"
ONLINE = [f"lobbyd:{{u:{shard}}}:online" for shard in range(64)]
# A room's first renewal comes a minute after it is made.
UNTIL_RENEWALS_SECONDS = 65
# The median of several turns is not swayed by a round of pings that falls on one of them.
TURNS = 5
# The generator's action, and how many ops each is.
OPS = {
    "hello": ("login", 1),
    "send": ("send", 1),
    "delivery": ("broadcast", READERS),
    "join and leave": ("join", 1),
    "list page": ("list", 1),
}
# As nodes that hold these users would write them.
OTHER_NODES_USERS = """
for number = ARGV[1], ARGV[2] do
  local shard, user = 'lobbyd:{u:' .. number % 64 .. '}', 'elsewhere' .. number
  redis.call('ZADD', shard .. ':online', ARGV[3], user)
  redis.call('HSET', shard .. ':user:' .. user, 'node:elsewhere', ARGV[3], 'seen', ARGV[3])
  redis.call('PEXPIRE', shard .. ':user:' .. user, 86400000)
end
"""


def add_users(rig: Rig, count: int, lease_ms: int = HOUR_MS) -> None:
    ends = int(time.time() * 1000) + lease_ms
    for first in range(0, count, 5000):
        rig.redis.eval(OTHER_NODES_USERS, 0, str(first), str(first + 4999), str(ends))


def cpu_costs(deployment: Deployment) -> Figures:
    deployment.load.order("readers", READERS)
    deployment.load.order("actors")
    figures, at_rest = dict[str, float](), deployment.each_second_at_rest(3)
    for name, (action, ops_in_each) in OPS.items():
        turns = [deployment.cost(action, at_rest).seconds for _ in range(TURNS)]
        figures[f"{name} µs"] = statistics.median(turns) / ops_in_each * 1e6
    return figures


def sweep_away(deployment: Deployment, users: int, rooms: int) -> None:
    """As when a node and some game servers die."""
    redis = deployment.rig.redis
    listed = redis.zcard(RANK)
    add_users(deployment.rig, users, lease_ms=0)
    deployment.api.add_rooms(rooms, ttl_ms=1000)
    await_true("the rooms are swept", lambda: redis.zcard(RANK) == listed)
    await_true("the users are swept", lambda: not any(redis.zcount(key, 0, time.time() * 1000) for key in ONLINE))


def grown(
    connections: int = 1500, channels: int = 0, rooms: int = 100, users: int = 0, waiting: int = 0
) -> Callable[[Rig, str], Figures]:
    """Redis has a core to itself here, so that its slow log shows its own time."""

    def measure(rig: Rig, _: str) -> Figures:
        deployment = Deployment(rig, SECOND_CORE, **(QUEUE_SETTINGS if waiting else {}))
        add_users(rig, users)
        scripts.start_log(rig, 1000)
        add_waiting(deployment, waiting)
        deployment.load.order("connections", connections)
        deployment.load.order("channels", channels)
        renewals = time.monotonic() + (UNTIL_RENEWALS_SECONDS if rooms > 100 else 0)
        deployment.api.add_rooms(rooms)
        figures = cpu_costs(deployment)
        sweep_away(deployment, users // 10, rooms // 10)
        time.sleep(max(0, renewals - time.monotonic()))
        return figures | scripts.longest(rig)

    return measure


def audiences(rig: Rig, _: str) -> Figures:
    """Heartbeats are put off, so that Redis's statistics show the ops alone."""
    deployment = Deployment(rig, SECOND_CORE, **NO_HEARTBEATS)
    deployment.load.order("connections", 2000)
    deployment.load.order("actors")
    figures: Figures = {}
    for audience, action in (("readers", "broadcast"), ("watchers", "join")):
        for size in (20, 2000):
            if audience == "readers":
                deployment.load.order("readers", size)
            else:
                deployment.load.order("ask", size, "lobby.watch", compact({"bucket": "bench"}))
            each = deployment.cost(action, deployment.each_second_at_rest(3), seconds=1)
            figures[f"commands per {action}, {size} {audience}"] = each.commands
    return figures
