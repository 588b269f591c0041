"""What one op costs as a deployment grows, and what Redis does as an audience grows."""

import http.client
import json
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from .processes import SECOND_CORE, cpu_seconds
from .rig import Figures, Rig

API_KEY = "a-key-for-the-benchmark-of-32-bytes"
HOUR_MS = 3_600_000
READERS = 100
RANK = "lobbyd:{b:bench}:rank"
ONLINE = [f"lobbyd:{{u:{shard}}}:online" for shard in range(64)]
HEARTBEAT_SECONDS = 15
RESCORE_SECONDS = 60
# The median of several turns is not swayed by a round of pings that falls on one of them.
TURNS = 5
# The order, how many of it in a turn, and how many ops each is.
OPS = {
    "hello": ("hello", 600, 1),
    "send": ("send", 6000, 1),
    "delivery": ("broadcast", 2000, READERS),
    "list page": ("page", 1000, 1),
    "join and leave": ("join", 400, 1),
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


class Deployment:
    """Redis has a core to itself here, so that its slow log shows its own time."""

    def __init__(self, rig: Rig, **settings: object) -> None:
        self.rig = rig
        self.node = rig.serve("lobbyd", SECOND_CORE, api__key=API_KEY, **settings)
        self.load = rig.load("costs", self.node.url)
        self.load.result()
        rig.redis.config_set("slowlog-log-slower-than", 1000)
        rig.redis.config_set("slowlog-max-len", 100_000)

    def add_rooms(self, count: int, over_seconds: float = 0, ttl_ms: int = HOUR_MS) -> None:
        room = json.dumps({"bucket": "bench", "name": "A server", "capacity": 8, "ttl_ms": ttl_ms})
        began = time.monotonic()

        def post(share: int) -> None:
            connection = http.client.HTTPConnection("127.0.0.1", self.node.port)
            for nth in range(share):
                time.sleep(max(0, began + over_seconds * nth / share - time.monotonic()))
                connection.request("POST", "/api/v1/rooms", room.encode(), {"Authorization": f"Bearer {API_KEY}"})
                response = connection.getresponse()
                body = response.read()
                if response.status != http.HTTPStatus.OK:
                    raise RuntimeError(body)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(post, [count // 4] * 4))

    def add_users(self, count: int, lease_ms: int = HOUR_MS) -> None:
        ends = int(time.time() * 1000) + lease_ms
        for first in range(0, count, 5000):
            self.rig.redis.eval(OTHER_NODES_USERS, 0, str(first), str(first + 4999), str(ends))

    def cpu_seconds(self) -> float:
        return cpu_seconds(self.node.process.pid) + cpu_seconds(self.rig.redis_server.process.pid)

    def rate_at_rest(self, meter: Callable[[], float], seconds: float) -> float:
        before = meter()
        time.sleep(seconds)
        return (meter() - before) / seconds

    def cost(self, meter: Callable[[], float], at_rest: float, order: str, count: int) -> float:
        """What one more of these adds to the meter."""
        before, began = meter(), time.monotonic()
        self.load.order(order, count)
        return (meter() - before - at_rest * (time.monotonic() - began)) / count

    def cpu_costs(self) -> Figures:
        self.load.order("readers", READERS)
        figures = {"cores at rest": (at_rest := self.rate_at_rest(self.cpu_seconds, HEARTBEAT_SECONDS))}
        for name, (order, count, ops_in_each) in OPS.items():
            turns = [self.cost(self.cpu_seconds, at_rest, order, count) for _ in range(TURNS)]
            figures[f"{name} µs"] = statistics.median(turns) / ops_in_each * 1e6
        return figures

    def sweep_away(self, users: int, rooms: int) -> None:
        """As when a node and some game servers die."""
        redis, deadline = self.rig.redis, time.monotonic() + 120
        listed = redis.zcard(RANK)
        self.add_users(users, lease_ms=0)
        self.add_rooms(rooms, ttl_ms=1000)
        while redis.zcard(RANK) != listed or any(redis.zcount(key, 0, time.time() * 1000) for key in ONLINE):
            if time.monotonic() > deadline:
                raise TimeoutError("the sweepers did not finish")
            time.sleep(0.2)

    def slow_scripts(self) -> Figures:
        """The log has what took over 1 ms. Only lobbyd calls scripts by their digest."""
        log: Any = self.rig.redis.slowlog_get(100_000)
        times = [entry["duration"] / 1000 for entry in log if str(entry["command"]).lstrip("b'").startswith("EVALSHA")]
        return {
            "longest script ms": max(times, default=1),
            "scripts over 5 ms": sum(ms > 5 for ms in times),
            "scripts": self.rig.redis_calls()["evalsha"],
        }


def grown(
    connections: int = 1500, channels: int = 0, rooms: int = 100, users: int = 0
) -> Callable[[Rig, str], Figures]:
    def measure(rig: Rig, _: str) -> Figures:
        deployment = Deployment(rig)
        deployment.add_users(users)
        deployment.load.order("connections", connections)
        deployment.load.order("channels", channels)
        # Spread, so that the sweeper scores them again at an even rate.
        deployment.add_rooms(rooms, over_seconds=RESCORE_SECONDS if rooms > 100 else 0)
        figures = deployment.cpu_costs()
        deployment.sweep_away(users // 10, rooms // 10)
        return figures | deployment.slow_scripts()

    return measure


def audiences(rig: Rig, _: str) -> Figures:
    """Heartbeats are put off, so that Redis's statistics show the ops alone."""
    deployment = Deployment(rig, presence__heartbeat_ms=HOUR_MS // 4, presence__timeout_ms=HOUR_MS)
    deployment.load.order("connections", 2000)
    deployment.add_rooms(100)

    def commands() -> float:
        return sum(rig.redis_calls().values())

    figures: Figures = {}
    for audience, order in (("readers", "broadcast"), ("watchers", "join")):
        for size in (20, 2000):
            deployment.load.order(audience, size)
            at_rest = deployment.rate_at_rest(commands, 3)
            figures[f"commands per {order}, {size} {audience}"] = deployment.cost(commands, at_rest, order, 2000)
    return figures
