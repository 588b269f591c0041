"""A game's whole traffic: how many players one core holds, and what a fixed number of them cost."""

import math
import sys
import time
from collections.abc import Sequence
from functools import partial
from typing import Any

from .peak import outcome, search
from .processes import cpu_seconds, memory_kib
from .rig import Figures, Rig, Turns

P99_LIMIT_MS = 200
WORLD_PER_SECOND = 10
# Two, because a process may be limited to 20,000 files.
GENERATORS = 2
FIXED_PLAYERS = 2000
PROBE_SECONDS = 4
# As long as a heartbeat, so that every ping and renewal counts.
TRIAL_SECONDS = 15
TURN_SECONDS = 2
# The generator's names.
DELAYS = ("delivery", "request", "room.quick_join", "hello", "generator")


class Game:
    """The players stay connected between trials, and do nothing."""

    def __init__(self, rig: Rig, nodes: int = 2, buckets: Sequence[str] = ("bench",)) -> None:
        self.rig = rig
        self.nodes = [rig.serve("lobbyd") for _ in range(nodes)]
        rules = ["--name", "bench", "--world-per-second", WORLD_PER_SECOND / GENERATORS, "--bucket", *buckets]
        self.loads = [rig.load("game", *(node.url for node in self.nodes), *rules) for _ in range(GENERATORS)]
        self.pids = {
            "nodes": [node.process.pid for node in self.nodes],
            "Redis": [server.process.pid for server in rig.redis_servers],
            "generators": [load.process.pid for load in self.loads],
        }

    def order(self, *order: object) -> list[dict[str, Any]]:
        for load in self.loads:
            load.tell(*order)
        reports = [load.answer() for load in self.loads]
        if not all(reports):
            raise RuntimeError("a generator has stopped")
        for report in reports:
            if not report["complete"]:
                print(f"  {report['failures']}, {report['out_of_sequence']} out of sequence", file=sys.stderr)
        return reports

    def resize(self, players: float) -> bool:
        return all(report["complete"] for report in self.order("players", int(players) // GENERATORS))

    def play(self, seconds: float) -> tuple[Figures, dict[str, list[float]]]:
        """The p99 delays, which are infinite if anything failed, and the cores that each process used."""
        before, began = {pid: cpu_seconds(pid) for pids in self.pids.values() for pid in pids}, time.monotonic()
        reports = self.order("play", seconds)
        took = time.monotonic() - began
        cores = {who: [(cpu_seconds(pid) - before[pid]) / took for pid in pids] for who, pids in self.pids.items()}

        def p99_ms(what: str, report: dict[str, Any]) -> float:
            return float(report["ops"].get(what, {}).get("p99_ms", 0)) if report["complete"] else math.inf

        return {what: max(p99_ms(what, report) for report in reports) for what in DELAYS}, cores

    def begin(self, players: int) -> None:
        if not self.resize(players):
            raise RuntimeError("not every player could log in")
        self.turn(1)

    def turn(self, seconds: float = TURN_SECONDS) -> tuple[Figures, dict[str, list[float]]]:
        """A trial that must not fail."""
        delays, cores = self.play(seconds)
        if math.inf in delays.values():
            raise RuntimeError("a request failed, or a message was lost")
        return delays, cores

    def memory_kib(self) -> Figures:
        return {who: sum(map(memory_kib, self.pids[who])) for who in ("nodes", "Redis")}


def as_figures(delays: Figures, cores: dict[str, list[float]]) -> Figures:
    figures = {"cores": sum(cores["nodes"] + cores["Redis"])} | {f"{who}, cores": sum(cores[who]) for who in cores}
    return figures | {f"{what} p99 ms": ms for what, ms in delays.items()}


def most_players(rig: Rig, _: str) -> Figures:
    """Short trials come near the answer, and long ones settle it."""
    game, held = Game(rig), dict[float, Figures]()

    def attempt(seconds: float, players: float) -> float:
        # Logins that fail just after an overload get a second try.
        if not (game.resize(players) or game.resize(players)):
            return math.inf
        delays, cores = game.play(seconds)
        figures, p99_ms = as_figures(delays, cores), max(delays["delivery"], delays["request"])
        print(f"  {players:,.0f} players, {seconds} s: {p99_ms:.0f} ms, {figures['cores']:.2f} cores", file=sys.stderr)
        held[players] = figures
        return p99_ms

    near = outcome(search(partial(attempt, PROBE_SECONDS), 4000, 4, P99_LIMIT_MS, P99_LIMIT_MS))
    players = outcome(search(partial(attempt, TRIAL_SECONDS), near, 1, P99_LIMIT_MS, P99_LIMIT_MS))
    return {"players": round(players)} | held[players]


def cost(rig: Rig, _: str, rounds: int) -> Turns:
    game = Game(rig)
    empty_kib = game.memory_kib()
    game.begin(FIXED_PLAYERS)
    yield {}
    for _turn in range(rounds):
        yield as_figures(*game.turn())
    yield {f"{who}, KiB per player": (kib - empty_kib[who]) / FIXED_PLAYERS for who, kib in game.memory_kib().items()}
