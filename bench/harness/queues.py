"""Matchmaking, with a socket for every player. Arguments: the lobbyd to run, and `passes` or `waits` for one part."""

import asyncio
import json
import os
import random
import re
import statistics
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, build_opener

import jwt
from websockets.asyncio.client import ClientConnection, connect

from .api import JWT_SECRET
from .builds import OUTPUT
from .processes import SECOND_CORE
from .rig import Rig, Server

CROWD = 10_000
COUNTED_S, AFTERWARDS_S = 90, 30
rng = random.Random(1)


def queue_settings(name: str, team_size: int, window: float, growth: float = 0) -> dict[str, float]:
    values = {"teams__red": team_size, "teams__blue": team_size, "rating_window": window, "rating_window_per_s": growth}
    return {f"queues__{name}__{key}": value for key, value in values.items()}


def serve(rig: Rig, settings: dict[str, float]) -> Server:
    """Redis has a core to itself, so that a script's time is its own."""
    return rig.serve("lobbyd", SECOND_CORE, **settings)


async def enter(server: Server, queue: str, rating: float) -> tuple[ClientConnection, int]:
    """Returns the socket, and when its entry began. A player's name is their rating."""
    claims = {"sub": f"{rng.getrandbits(64):x}", "name": f"{rating:.3f}", "rating": rating, "exp": time.time() + 3600}
    socket = await connect(server.url, proxy=None, ping_interval=None, compression=None, open_timeout=60)
    for request in [{"op": "hello", "token": jwt.encode(claims, JWT_SECRET)}, {"op": "queue.join", "queue": queue}]:
        await socket.send(json.dumps({"id": 1, **request}))
        reply = json.loads(await socket.recv())
    return socket, reply["ok"]["entry"]["since"]


async def await_match(socket: ClientConnection) -> Any:
    while (event := json.loads(await socket.recv()))["ev"] != "room.state":
        pass
    return event["room"]


def passes_so_far(server: Server) -> dict[str, float]:
    """The histogram's sum, count and buckets."""
    text = build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{server.port}/metrics").read().decode()
    found = re.findall(r'lobbyd_matcher_pass_seconds_(?:bucket\{le=")?([^" ]+)\S* (\S+)', text)
    return {name: float(value) for name, value in found}


async def measure_passes(program: Path, title: str, team_size: int, window: float) -> None:
    with Rig(program) as rig:
        # While somebody else holds the queue's lease, entries gather unmatched.
        lease, line = "lobbyd:{b:queue:q}:matcher", "lobbyd:{b:queue:q}:waiting"
        rig.redis.set(lease, "the benchmark")
        server, sockets = serve(rig, queue_settings("q", team_size, window)), list[ClientConnection]()
        while len(sockets) < CROWD:
            entries = await asyncio.gather(*(enter(server, "q", rng.gauss(1500, 300)) for _ in range(100)))
            sockets += (socket for socket, _ in entries)
        rig.redis.config_set("slowlog-log-slower-than", 200)
        rig.redis.config_set("slowlog-max-len", 100_000)
        rig.redis.slowlog_reset()
        rig.redis.delete(lease)
        # Sleeping the whole thread leaves the core to the node.
        began = time.monotonic()
        while time.monotonic() < began + 10 and (left := int(str(rig.redis.zcard(line)))) > CROWD / 50:
            time.sleep(0.05)
        took, passes = time.monotonic() - began, passes_so_far(server)
        calls: Any = rig.redis.slowlog_get(100_000)
        scripts = sorted(call["duration"] / 1000 for call in calls if "EVAL" in str(call["command"]))
        count, mean_ms = passes.pop("count"), passes.pop("sum") * 1000
        bound_ms = min(float(bound) for bound, within in passes.items() if within == count) * 1000
        print(
            f"{title}: {count:.0f} passes, {mean_ms / count:.0f} ms on average and all within {bound_ms:.0f} ms; "
            f"slowest script {scripts[-1]:.1f} ms, {sum(ms > 5 for ms in scripts)} over 5 ms; "
            f"{CROWD - left} players matched in {took:.1f} s"
        )
        for socket in sockets:
            socket.transport.abort()


@dataclass
class Trial:
    """A queue with steady arrivals, and what became of those who came in the counted time."""

    team_size: int
    arrivals_per_s: int
    growth: int
    arrived: int = 0
    waits: list[float] = field(default_factory=list)
    spreads: list[float] = field(default_factory=list)
    gaps: list[float] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"q{self.team_size}-{self.growth}"

    async def play(self, server: Server, is_counted: bool) -> None:
        self.arrived += is_counted
        socket, since = await enter(server, self.name, rng.gauss(1500, 300))
        try:
            room = await await_match(socket)
        finally:
            socket.transport.abort()
        red, blue = ([float(one["name"]) for one in room["members"] if one["team"] == team] for team in room["teams"])
        if is_counted:
            self.waits.append((room["created"] - since) / 1000)
            self.spreads.append(max(red + blue) - min(red + blue))
            self.gaps.append(abs(statistics.mean(red) - statistics.mean(blue)))

    async def run(self, server: Server) -> None:
        began, players = time.monotonic(), list[asyncio.Task[None]]()
        while (elapsed := time.monotonic() - began) < COUNTED_S + AFTERWARDS_S:
            players.append(asyncio.create_task(self.play(server, elapsed < COUNTED_S)))
            await asyncio.sleep(rng.expovariate(self.arrivals_per_s))
        for player in players:
            if not player.cancel():
                player.result()

    def row(self) -> str:
        waits = sorted(self.waits) + [float("inf")] * (self.arrived - len(self.waits))
        return (
            f"| {self.team_size} against {self.team_size}, {self.arrivals_per_s} | {self.growth} "
            f"| {waits[len(waits) // 2]:.1f} s | {waits[len(waits) * 9 // 10]:.1f} s "
            f"| {statistics.mean(self.spreads):.0f} | {statistics.mean(self.gaps):.1f} |"
        )


async def simulate(program: Path) -> None:
    trials = [Trial(size, rate, growth) for size, rate in [(1, 2), (5, 10)] for growth in (5, 20, 80)]
    settings = [queue_settings(trial.name, trial.team_size, 25, trial.growth) for trial in trials]
    with Rig(program) as rig:
        server = serve(rig, {key: value for each in settings for key, value in each.items()})
        await asyncio.gather(*(trial.run(server) for trial in trials))
    print("| Teams, arrivals a second | Growth | Median wait | 90th percentile | Spread | Gap between teams |")
    print(*(trial.row() for trial in trials), sep="\n")


async def main() -> None:
    program, parts = Path(sys.argv[1]).resolve(), sys.argv[2:] or ["passes", "waits"]
    os.sched_setaffinity(0, {SECOND_CORE})
    OUTPUT.mkdir(parents=True, exist_ok=True)
    if "passes" in parts:
        await measure_passes(program, "5 against 5, none fits", 5, 0)
        await measure_passes(program, "5 against 5, all fit", 5, 200)
        await measure_passes(program, "1 against 1, all fit", 1, 200)
        await measure_passes(program, "50 against 50, all fit", 50, 2000)
    if "waits" in parts:
        await simulate(program)


asyncio.run(main())
