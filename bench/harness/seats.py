"""The time in Redis of a join and of a heartbeat, in a room of 100 and in a room of 2."""

import statistics
import time

from .actions import Deployment
from .api import Player, compact
from .processes import SECOND_CORE
from .rig import Figures, Rig, Turns
from .scripts import logged_us, start_log

SMALL, LARGE = 2, 100
JOINS = 10
HEARTBEAT_MS = 100
HEARTBEATS = 20
# Below any script, and above most of the commands inside one.
LOGGED_US = 5


class Room:
    """On a node and under a key prefix of its own, so that no batch serves two rooms."""

    def __init__(self, rig: Rig, name: str, **settings: object) -> None:
        self.deployment = Deployment(rig, SECOND_CORE, redis__prefix=name, **settings)
        self.key = f"{name}:{{b:bench}}"
        self.id = self.deployment.api.add_rooms(1, capacity=LARGE)["room"]["id"]

    def fill(self, members: int) -> None:
        self.deployment.load.order("connections", members)
        self.deployment.load.order("ask", members, "room.join", compact({"room": self.id}))


def compared(title: str, us: dict[int, float]) -> Figures:
    figures = {f"{title} at {size}: µs": value for size, value in us.items()}
    return figures | {f"{title}: {LARGE} over {SMALL}": us[LARGE] / us[SMALL]}


def joins(rig: Rig, rounds: int) -> Turns:
    rooms = {size: Room(rig, f"join-{size}") for size in (SMALL, LARGE)}
    visitors = {size: rig.enter_context(Player(room.deployment.node.url, "visitor")) for size, room in rooms.items()}
    for size, room in rooms.items():
        room.fill(size - 1)

    def join_us(size: int) -> int:
        start_log(rig, LOGGED_US)
        visitors[size].call("room.join", room=rooms[size].id)
        times = logged_us(rig, rooms[size].key)
        visitors[size].call("room.leave")
        return sum(map(sum, times.values()))

    yield {}
    for _ in range(rounds):
        yield compared("join", {size: statistics.median(join_us(size) for _ in range(JOINS)) for size in rooms})


def heartbeats(rig: Rig, rounds: int) -> Turns:
    """All that a node runs in the bucket for one heartbeat of a whole room, whose members stay the same."""
    rooms = {size: Room(rig, f"beat-{size}", presence__heartbeat_ms=HEARTBEAT_MS) for size in (SMALL, LARGE)}
    # What runs while the rooms are empty is the sweeper's.
    start_log(rig, LOGGED_US)
    time.sleep(1)
    sweeps = set(logged_us(rig))
    for size, room in rooms.items():
        room.fill(size)
    time.sleep(0.5)

    def total_us(room: Room) -> float:
        calls = logged_us(rig, room.key).items()
        return sum(statistics.median(times) * len(times) for digest, times in calls if digest not in sweeps)

    yield {}
    for _ in range(rounds):
        start_log(rig, LOGGED_US)
        time.sleep(HEARTBEATS * HEARTBEAT_MS / 1000)
        rig.redis.config_set("slowlog-log-slower-than", -1)
        yield compared("heartbeat", {size: total_us(room) / HEARTBEATS for size, room in rooms.items()})


def by_size(rig: Rig, _: str, rounds: int) -> Turns:
    yield from joins(rig, rounds)
    yield from heartbeats(rig, rounds)
