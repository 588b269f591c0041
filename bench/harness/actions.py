"""What one action costs the node and Redis, while 32 players repeat it."""

import time
from dataclasses import astuple, dataclass

from .api import HOUR_MS, Api, Player, token
from .processes import FIRST_CORE, SECOND_CORE
from .rig import Figures, Rig, Server, Turns

TURN_SECONDS = 0.25
# Each with the generator's name for it. Those that search come last, since a node then goes on following the list.
ACTIONS = {
    "join and leave": "join",
    "create and leave": "create",
    "connect, log in and close": "login",
    "connect, resume and close": "resume",
    "send": "send",
    "top page": "top",
    "list page": "list",
    "quick join and leave": "quick-join",
}
# What a node sends to Redis to serve a player. Scripts run the other commands.
TRIPS = ("evalsha", "eval", "ssubscribe", "sunsubscribe")
NO_HEARTBEATS = {"presence__heartbeat_ms": HOUR_MS // 4, "presence__timeout_ms": HOUR_MS}
FRIENDS = 1000


@dataclass
class Usage:
    node_seconds: float
    redis_seconds: float
    trips: float
    commands: float

    @property
    def seconds(self) -> float:
        return self.node_seconds + self.redis_seconds

    def __sub__(self, other: "Usage") -> "Usage":
        return Usage(*(ours - theirs for ours, theirs in zip(astuple(self), astuple(other), strict=True)))

    def __mul__(self, factor: float) -> "Usage":
        return Usage(*(value * factor for value in astuple(self)))


class Deployment:
    """One node, and a generator that holds connections to it."""

    def __init__(self, rig: Rig, core: int = FIRST_CORE, **settings: object) -> None:
        self.rig = rig
        self.node = rig.serve("lobbyd", core, **settings)
        self.api = Api(self.node.port)
        self.load = rig.load("costs", self.node.url)

    def add_users(self, tokens: list[str]) -> None:
        (file := self.rig.folder / "tokens").write_text("\n".join(tokens))
        self.load.order("users", file)

    def usage(self) -> Usage:
        return usage(self.rig, self.node)

    def each_second_at_rest(self, seconds: float) -> Usage:
        before = self.usage()
        time.sleep(seconds)
        return (self.usage() - before) * (1 / seconds)

    def repeat(self, action: str, seconds: float = TURN_SECONDS) -> int:
        return int(self.load.order("repeat", action, seconds)["done"])

    def cost(self, action: str, at_rest: Usage, seconds: float = TURN_SECONDS) -> Usage:
        """What one more of these adds."""
        before, began = self.usage(), time.monotonic()
        count = self.repeat(action, seconds)
        return (self.usage() - before - at_rest * (time.monotonic() - began)) * (1 / count)


def usage(rig: Rig, node: Server) -> Usage:
    calls = rig.redis_calls()
    trips = sum(calls.get(name, 0) for name in TRIPS)
    return Usage(node.cpu_seconds(), rig.redis_server.cpu_seconds(), trips, sum(calls.values()))


def each_action(rig: Rig, _: str, rounds: int) -> Turns:
    deployment = Deployment(rig, boards__bench__keep="best")
    scores = (("/boards/bench/scores", {"user": f"user{number}", "score": number}) for number in range(200))
    deployment.api.call_each("POST", scores)
    deployment.load.order("actors")
    yield {}
    for title, action in ACTIONS.items():
        deployment.repeat(action, TURN_SECONDS / 2)
        yield {}
        for _turn in range(rounds):
            before, count = deployment.usage(), deployment.repeat(action)
            # Work that the node puts off until after its reply counts too.
            time.sleep(0.05)
            each = (deployment.usage() - before) * (1 / count)
            yield {
                f"{title}: µs": each.seconds * 1e6,
                f"{title}: node's µs": each.node_seconds * 1e6,
                f"{title}: Redis's µs": each.redis_seconds * 1e6,
                f"{title}: trips": each.trips,
                f"{title}: commands": each.commands,
            }


def busy_bucket(rig: Rig, _: str, rounds: int) -> Turns:
    """Redis has a core to itself. The node and the generator share the other, and may be unable to fill Redis's."""
    deployment = Deployment(rig, SECOND_CORE)
    deployment.load.order("actors")
    yield {}
    for title in ("join and leave", "quick join and leave"):
        for _turn in range(rounds):
            before, count = deployment.usage(), deployment.repeat(ACTIONS[title], 1)
            redis_seconds = (deployment.usage() - before).redis_seconds
            yield {f"{title}: reached/s": count, f"{title}: for a core of Redis/s": count / redis_seconds}


def friend_watch(rig: Rig, _: str) -> Figures:
    """The friends are online on another node."""
    theirs, friends = Deployment(rig, FIRST_CORE, social__max_friends=FRIENDS, **NO_HEARTBEATS), range(FRIENDS)
    ours = Deployment(rig, FIRST_CORE, social__max_friends=FRIENDS, **NO_HEARTBEATS)
    theirs.add_users([token(f"friend{number}") for number in friends])
    watcher = rig.enter_context(Player(ours.node.url, "watcher"))
    theirs.api.call_each("PUT", ((f"/users/watcher/friends/friend{number}", None) for number in friends))
    time.sleep(1)
    at_rest = ours.each_second_at_rest(3)
    before, began = ours.usage(), time.monotonic()
    watcher.call("friend.watch")
    watcher.await_events("friend.update", FRIENDS)
    used = ours.usage() - before - at_rest * (time.monotonic() - began)
    return {"commands": used.commands, "trips": used.trips, "CPU ms": used.seconds * 1000}
