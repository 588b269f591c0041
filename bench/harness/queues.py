"""Measures matchmaking with a socket for every player, and simulates ranked play in virtual time."""

import argparse
import asyncio
import contextlib
import json
import os
import random
import re
import signal
import sys
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import jwt
from websockets.asyncio.client import ClientConnection, connect

from . import builds, report, scripts, simulation
from .api import JWT_SECRET
from .processes import SECOND_CORE
from .report import Measured
from .rig import Figures, Rig, Server

PARTS = ("passes", "rest", "sizes", "simulation")
LEASE, WAITING = "lobbyd:{b:queue:q}:matcher", "lobbyd:{b:queue:q}:waiting"
ROLES = {"tank": 1, "healer": 1, "damage": 3}
REGIONS = ("asia", "europe", "us-east", "us-west")
JOINING_AT_ONCE = 100
MATCHING_TIMEOUT_S = 60


@dataclass(frozen=True)
class Queue:
    team_size: int = 5
    window: int = 200
    # With any, the queue has roles and regions, and its players choose among these roles.
    played_roles: tuple[str, ...] = ()

    def settings(self) -> dict[str, object]:
        values: dict[str, object] = {"teams__red": self.team_size, "teams__blue": self.team_size}
        values["rating_window"] = self.window
        if self.played_roles:
            values |= {f"roles__{role}": seats for role, seats in ROLES.items()}
            values |= {"regions": ",".join(REGIONS), "rating_window_per_s": 10}
        return {f"queues__q__{key}": value for key, value in values.items()}

    def preferences(self, rng: random.Random) -> dict[str, object]:
        """One or two roles, and latencies to regions that lie on a ring."""
        if not self.played_roles:
            return {}
        roles = rng.choices(self.played_roles, [ROLES[role] for role in self.played_roles], k=rng.randint(1, 2))
        home, access_ms = rng.randrange(len(REGIONS)), rng.randrange(10, 60)
        hops = (min((at - home) % len(REGIONS), (home - at) % len(REGIONS)) for at in range(len(REGIONS)))
        return {"roles": roles, "latency": {name: access_ms + 70 * n for name, n in zip(REGIONS, hops, strict=True)}}


PLAIN, RANKED, NO_TANKS = Queue(), Queue(played_roles=tuple(ROLES)), Queue(played_roles=("healer", "damage"))


async def join(server: Server, rating: float, user: str, preferences: dict[str, object]) -> ClientConnection:
    token = jwt.encode({"sub": user, "name": user, "rating": rating, "exp": time.time() + 3600}, JWT_SECRET)
    socket = await connect(server.url, proxy=None, ping_interval=None, compression=None, open_timeout=60)
    for op, fields in (("hello", {"token": token}), ("queue.join", {"queue": "q", **preferences})):
        await socket.send(json.dumps({"id": 1, "op": op, **fields}))
        while "id" not in (reply := json.loads(await socket.recv())):
            pass
        if "ok" not in reply:
            raise RuntimeError(f"{op} failed: {reply}")
    return socket


@contextlib.asynccontextmanager
async def crowd(program: Path, queue: Queue, players: int) -> AsyncIterator[tuple[Rig, Server]]:
    """A queue in which nobody is matched until its lease is deleted. Every crowd has the same ratings."""
    with Rig(program) as rig:
        rig.redis.set(LEASE, "the benchmark")
        # Redis has a core to itself, so that a script's time is its own.
        server, sockets = rig.serve("lobbyd", SECOND_CORE, **queue.settings()), list[ClientConnection]()
        ratings, choices = random.Random(1), random.Random(2)
        try:
            for first in range(0, players, JOINING_AT_ONCE):
                users = (f"player-{nth}" for nth in range(first, min(first + JOINING_AT_ONCE, players)))
                joins = (join(server, ratings.gauss(1500, 300), user, queue.preferences(choices)) for user in users)
                sockets += await asyncio.gather(*joins)
            scripts.start_log(rig, 1000)
            yield rig, server
        finally:
            for socket in sockets:
                socket.transport.abort()


def passes(server: Server) -> Figures:
    """Those since the node began."""
    text = build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{server.port}/metrics").read().decode()
    found = dict(re.findall(r"lobbyd_matcher_pass_seconds_(sum|count) (\S+)", text))
    count = float(found["count"])
    return {"passes": count} | ({"mean pass ms": float(found["sum"]) * 1000 / count} if count else {})


def slowest_scripts(rig: Rig) -> Figures:
    return {name: value for name, value in scripts.longest(rig).items() if name != "scripts"}


async def match_half(program: Path, queue: Queue, players: int) -> Figures:
    """It stops halfway, since passes over a nearly empty queue would flatter the mean."""
    async with crowd(program, queue, players) as (rig, server):
        rig.redis.delete(LEASE)
        began = None
        deadline = time.monotonic() + MATCHING_TIMEOUT_S
        while (left := int(str(rig.redis.zcard(WAITING)))) > players / 2:
            if time.monotonic() > deadline:
                raise TimeoutError(f"{left} players are still waiting; logs are in {builds.OUTPUT}")
            if began is None and rig.redis.exists(LEASE):
                began = time.monotonic()
            # Sleeping the whole thread leaves the core to the node.
            time.sleep(0.02)
        rate = {"players matched/s": (players - left) / (time.monotonic() - began)} if began else {}
        return passes(server) | rate | slowest_scripts(rig)


async def rest(program: Path, queue: Queue, players: int, seconds: float) -> Figures:
    """The CPU time of a queue without a match, beside that of its sockets and entries alone."""
    async with crowd(program, queue, players) as (rig, server):

        async def busy(title: str, seconds: float) -> Figures:
            servers = {"node": server, "Redis": rig.redis_server}
            before, began = {name: it.cpu_seconds() for name, it in servers.items()}, time.monotonic()
            await asyncio.sleep(seconds)
            took = time.monotonic() - began
            used = {name: it.cpu_seconds() - before[name] for name, it in servers.items()}
            return {f"% of a core {title}: {name}": 100 * cpu / took for name, cpu in used.items()}

        figures = await busy("without a matcher", seconds / 3)
        rig.redis.delete(LEASE)
        figures |= await busy("with it", seconds)
        if (left := rig.redis.zcard(WAITING)) != players:
            raise RuntimeError(f"only {left} players are still waiting")
        return figures | passes(server) | slowest_scripts(rig)


async def compare(title: str, contenders: dict[str, tuple[Path, Queue]], players: int, rounds: int) -> None:
    measured: Measured = {label: {} for label in contenders}
    began = time.monotonic()
    for _ in range(rounds):
        for label, (program, queue) in contenders.items():
            for figure, value in (await match_half(program, queue, players)).items():
                measured[label].setdefault(figure, []).append(value)
    report.show(title, measured, time.monotonic() - began)


async def measure(args: argparse.Namespace) -> None:
    earlier = dict([builds.earlier(args.against)] if args.against else [])
    program = args.binary.resolve() if args.binary else builds.current()
    os.sched_setaffinity(0, {SECOND_CORE})
    if "passes" in args.parts:
        plain = {label: (path, PLAIN) for label, path in (earlier or {"plain": program}).items()}
        title = f"5 against 5: lobbyd with roles and regions, {', '.join(plain)} without"
        await compare(title, plain | {"lobbyd": (program, RANKED)}, args.players, args.rounds)
    if "rest" in args.parts:
        began, figures = time.monotonic(), await rest(program, NO_TANKS, args.players, args.rest_seconds)
        measured = {"lobbyd": {figure: [value] for figure, value in figures.items()}}
        report.show("5 against 5, and nobody plays tank", measured, time.monotonic() - began)
    if "sizes" in args.parts:
        for queue in (Queue(1), PLAIN, Queue(50, window=2000)):
            contenders = {label: (path, queue) for label, path in (earlier | {"lobbyd": program}).items()}
            await compare(f"{queue.team_size} against {queue.team_size}", contenders, args.players, args.rounds)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/queues", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--against", metavar="COMMIT", help="an earlier commit, or its program, to run by turns")
    parser.add_argument("--binary", type=Path, metavar="PROGRAM", help="a lobbyd to run in place of a release build")
    parser.add_argument("--players", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=3, help="of passes and sizes; the median counts")
    parser.add_argument("--rest-seconds", type=float, default=60)
    args = parser.parse_args()
    args.parts = args.parts or PARTS
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    if args.binary and not args.binary.is_file():
        parser.error(f"{args.binary} is not a file")
    if args.players < 1000 or args.rounds < 1 or args.rest_seconds <= 0:
        parser.error("--players must be at least 1000, and --rounds and --rest-seconds above 0")
    return args


def main() -> None:
    args = parse_arguments()
    builds.OUTPUT.mkdir(parents=True, exist_ok=True)
    # The servers have sessions of their own, so only unwinding ends them.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))
    if "simulation" in args.parts:
        simulation.run(args.players)
    if set(args.parts) != {"simulation"}:
        asyncio.run(measure(args))


main()
