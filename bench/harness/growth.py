"""What one op costs as a deployment grows, and what Redis does as an audience grows."""

import http.client
import json
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from .processes import SECOND_CORE, cpu_seconds
from .rig import Figures, Rig

API_KEY = "a-key-for-the-benchmark-of-32-bytes"
HOUR_MS = 3_600_000
READERS = 100
# The order, how many of it, and how many ops each is.
OPS = {
    "hello": ("hello", 2000, 1),
    "send": ("send", 20_000, 1),
    "delivery": ("broadcast", 5000, READERS),
    "list page": ("page", 4000, 1),
    "join and leave": ("join", 1500, 1),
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

    def add_rooms(self, count: int) -> None:
        room = json.dumps({"bucket": "bench", "name": "A server", "capacity": 8, "ttl_ms": HOUR_MS})

        def post(share: int) -> None:
            connection = http.client.HTTPConnection("127.0.0.1", self.node.port)
            for _ in range(share):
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

    def costs(self, rest_seconds: float) -> Figures:
        """The load at rest is taken off each op's, and given by itself."""
        self.load.order("readers", READERS)
        before = self.cpu_seconds()
        time.sleep(rest_seconds)
        figures = {"cores at rest": (at_rest := (self.cpu_seconds() - before) / rest_seconds)}
        for name, (order, count, ops_in_each) in OPS.items():
            before, began = self.cpu_seconds(), time.monotonic()
            self.load.order(order, count)
            spent = self.cpu_seconds() - before - at_rest * (time.monotonic() - began)
            figures[f"{name} µs"] = spent / (count * ops_in_each) * 1e6
        return figures

    def slow_scripts(self) -> Figures:
        """Only lobbyd calls scripts by their digest."""
        log: Any = self.rig.redis.slowlog_get(100_000)
        times = [entry["duration"] / 1000 for entry in log if str(entry["command"]).lstrip("b'").startswith("EVALSHA")]
        return {"longest script ms": max(times, default=0), "scripts over 5 ms": sum(ms > 5 for ms in times)}


def grown(
    connections: int = 1500, channels: int = 0, rooms: int = 100, users: int = 0
) -> Callable[[Rig, str], Figures]:
    def measure(rig: Rig, _: str) -> Figures:
        deployment = Deployment(rig)
        deployment.add_users(users)
        deployment.load.order("connections", connections)
        deployment.load.order("channels", channels)
        began = time.monotonic()
        deployment.add_rooms(rooms)
        if rooms > 100:
            # Until the sweeper is scoring them again.
            time.sleep(max(0, began + 60 - time.monotonic()))
        figures = deployment.costs(rest_seconds=6)
        # A node with a tenth of them dies.
        deployment.add_users(users // 10, lease_ms=0)
        while any(rig.redis.zcount(f"lobbyd:{{u:{shard}}}:online", 0, time.time() * 1000) for shard in range(64)):
            time.sleep(0.2)
        return figures | deployment.slow_scripts()

    return measure


def audiences(rig: Rig, _: str) -> Figures:
    """Heartbeats are put off, so that Redis's statistics show the ops alone."""
    deployment = Deployment(rig, presence__heartbeat_ms=HOUR_MS // 4, presence__timeout_ms=HOUR_MS)
    deployment.load.order("connections", 2000)
    deployment.add_rooms(100)
    figures: Figures = {}
    for audience, order in (("readers", "broadcast"), ("watchers", "join")):
        for size in (20, 2000):
            deployment.load.order(audience, size)
            before = sum(rig.redis_calls().values())
            deployment.load.order(order, 2000)
            figures[f"commands per {order}, {size} {audience}"] = (sum(rig.redis_calls().values()) - before) / 2000
    return figures
