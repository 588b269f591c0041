"""Every workload, and how the servers take turns in it."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from . import actions, cards, chat, database, game, growth, lobby, relay, rest, scale, seats
from .rig import Figures, Rig, Turns

# The role of the build that `--against` names.
EARLIER = "earlier"
PEERS = ("bun", "nchan", "socketio", "colyseus")
CURRENT = ("lobbyd",)
BUILDS = ("lobbyd", EARLIER)
WITH_BUN = (*BUILDS, "bun")


@dataclass(frozen=True)
class Contender:
    label: str
    # "lobbyd", or a peer.
    server: str
    program: Path


Samples = Iterator[tuple[Contender, Figures]]


@dataclass
class Alone:
    """In each round, each server starts afresh and has the machine to itself."""

    measure: Callable[[Rig, str], Figures]
    roles: tuple[str, ...] = CURRENT
    rounds: int = 1

    def run(self, contenders: list[Contender], rounds: int) -> Samples:
        for contender in contenders * rounds:
            with Rig(contender.program) as rig:
                yield contender, self.measure(rig, contender.server)


@dataclass
class ByTurns:
    """All servers run, each on its own Redis, and take short turns so that they meet the same noise."""

    measure: Callable[[Rig, str, int], Turns]
    roles: tuple[str, ...] = BUILDS
    rounds: int = 1

    def run(self, contenders: list[Contender], rounds: int) -> Samples:
        with contextlib.ExitStack() as rigs:
            left = {one: self.measure(rigs.enter_context(Rig(one.program)), one.server, rounds) for one in contenders}
            while left:
                for contender, turns in list(left.items()):
                    if (figures := next(turns, None)) is None:
                        del left[contender]
                    else:
                        yield contender, figures


@dataclass
class Together:
    """The measurement gets every server's rig and name, by label, because one's load depends on another's figures."""

    measure: Callable[[dict[str, tuple[Rig, str]], int], Iterator[tuple[str, Figures]]]
    roles: tuple[str, ...]
    rounds: int = 1

    def run(self, contenders: list[Contender], rounds: int) -> Samples:
        by_label = {one.label: one for one in contenders}
        with contextlib.ExitStack() as stack:
            rigs = {one.label: (stack.enter_context(Rig(one.program)), one.server) for one in contenders}
            for label, figures in self.measure(rigs, rounds):
                yield by_label[label], figures


WORKLOADS: dict[str, Alone | ByTurns | Together] = {
    "actions": ByTurns(actions.each_action, rounds=9),
    "seats": ByTurns(seats.by_size, rounds=3),
    "friends": Alone(actions.friend_watch, BUILDS),
    "mix": Alone(game.most_players, BUILDS),
    "mix-cost": ByTurns(game.cost, rounds=9),
    "world": ByTurns(chat.world, WITH_BUN, 3),
    "rooms": ByTurns(chat.rooms, (*WITH_BUN, "nchan", "socketio"), 3),
    "world-cost": ByTurns(chat.cost(1, 500), rounds=9),
    "rooms-cost": ByTurns(chat.cost(chat.SMALL_ROOMS, 4000), rounds=9),
    "quiet-cost": ByTurns(chat.cost(chat.SMALL_ROOMS, 1000), rounds=9),
    "calm": Alone(chat.calm, WITH_BUN, 3),
    "quiet": Alone(chat.quiet, WITH_BUN, 3),
    "idle": Alone(chat.idle, WITH_BUN),
    "fairness": Alone(chat.fairness, BUILDS),
    "relay": Together(relay.compare, (*WITH_BUN, "colyseus")),
    "relay-cost": ByTurns(relay.cost, rounds=9),
    "rest-boards-100000": ByTurns(rest.boards(100_000)),
    "rest-channels-10000": ByTurns(rest.channels(10_000)),
    "rest-channels-100000": ByTurns(rest.channels(100_000)),
    "rest-rooms-100000": ByTurns(rest.rooms(100_000)),
    "rest-waiting-5000": ByTurns(rest.waiting(5000), rounds=3),
    "nodes": ByTurns(scale.nodes, CURRENT, 5),
    "primaries": ByTurns(scale.primaries, CURRENT, 5),
    "bucket": ByTurns(actions.busy_bucket, rounds=3),
    "list": Alone(lobby.room_list, ("lobbyd", "colyseus")),
    "storm": Alone(chat.storm),
    "world-moderated": Alone(chat.moderated(1, 3000), rounds=3),
    "rooms-moderated": Alone(chat.moderated(chat.SMALL_ROOMS, 14_000), rounds=3),
    "audiences": Alone(growth.audiences),
    "connections-1500": Alone(growth.grown()),
    "connections-15000": Alone(growth.grown(connections=15_000)),
    "channels-10000": Alone(growth.grown(connections=1600, channels=10_000)),
    "channels-100000": Alone(growth.grown(connections=1600, channels=100_000)),
    "rooms-10000": Alone(growth.grown(rooms=10_000)),
    "rooms-100000": Alone(growth.grown(rooms=100_000)),
    "users-100000": Alone(growth.grown(users=100_000)),
    "users-1000000": Alone(growth.grown(users=1_000_000)),
    "waiting-5000": Alone(growth.grown(waiting=5000)),
    "cards-steam": Alone(cards.memory(cards.steam_id)),
    "cards-uuid": Alone(cards.memory(cards.uuid_id)),
    "database-actions": ByTurns(database.each_action, CURRENT, 5),
    "database-scores": Alone(database.keeping_up),
    "database-load-10000": Alone(database.loading(10_000)),
    "database-load-100000": Alone(database.loading(100_000)),
    "database-load-1000000": Alone(database.loading(1_000_000)),
}

# The short run's workloads. Each has patterns for the figures that it judges, and the ratio that noise stays within.
SHORT: dict[str, dict[str, float]] = {
    "actions": {"*: µs": 1.1},
    "seats": {"* at *: µs": 1.3},
    "friends": {"commands": 1.1},
    "mix-cost": {"cores": 1.1, "*KiB per player": 1.2},
    "world-cost": {"send: µs": 1.15},
    "rooms-cost": {"send: µs": 1.1},
    "quiet-cost": {"send: µs": 1.1, "p99 ms": 1.5},
    "relay-cost": {"move: µs": 1.15},
    "idle": {"KiB*": 1.1},
    "rest-channels-10000": {"cores": 1.3},
    "rest-waiting-5000": {"cores": 1.3},
}
