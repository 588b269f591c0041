"""Relayed matches: 250 rooms of 8, in which each binary move of 64 bytes goes to the 7 other players."""

import contextlib
import math
import os
import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass

from . import chat
from .builds import known_settings
from .peak import search
from .rig import Figures, Rig, Turns

ROOMS, SEATS, HERTZ = 250, 8, 20
# So few that no server's core is full.
FEW_ROOMS = 25
# Where each search for a peak starts.
FIRST_RATES = {"lobbyd": 160_000, "bun": 160_000, "colyseus": 5000}
HEARTBEAT_SECONDS = 15
DELAY_TURNS = 5
CHAT_RATE = 500

# By label: a rig, and the name of its server.
Rigs = dict[str, tuple[Rig, str]]
Labelled = Iterator[tuple[str, Figures]]


@dataclass
class Trial:
    moves: int = 0
    # Infinite unless every move reached every reader once and in order, with no gap or refusal.
    p99_ms: float = math.inf
    generator_late_ms: float = 0
    # The CPU time of the nodes and Redis.
    server_seconds: float = 0
    commands: float = 0
    publishes: float = 0


class Matches:
    """A server's nodes, and the players on them."""

    def __init__(self, rig: Rig, name: str, nodes: int = 1, rooms: int = ROOMS) -> None:
        self.rig, self.name = rig, name
        self.nodes = [rig.serve(name if name == "lobbyd" else f"{name}-relay") for _ in range(nodes)]
        self.load = rig.load("relay", name, rooms, *(node.port for node in self.nodes))
        self.load.result()

    def totals(self) -> tuple[float, ...]:
        """In the order of the last fields of a trial."""
        calls = self.rig.redis_calls()
        return (
            sum(server.cpu_seconds() for server in (*self.nodes, self.rig.redis_server)),
            sum(calls.values()),
            calls.get("publish", 0) + calls.get("spublish", 0),
        )

    def trial(self, rate: float, seconds: float, rooms: int = ROOMS, shares_core: bool = False) -> Trial:
        before = self.totals()
        self.load.tell("sharing-trial" if shares_core else "trial", rate, seconds, rooms)
        if not (answer := self.load.answer()):
            # The server dropped a client, which fails this rate and must not fail the lower ones.
            self.load.restart()
            return Trial()
        used = (after - earlier for after, earlier in zip(self.totals(), before, strict=True))
        p99_ms = answer["p99_ms"] if answer["complete"] else math.inf
        return Trial(answer["moves"], p99_ms, answer["late_p99_ms"], *used)

    def play(self, rooms: int, seconds: float, shares_core: bool = False) -> Trial:
        """Every player of these rooms sends at 20 Hz."""
        return self.trial(rooms * SEATS * HERTZ, seconds, rooms, shares_core)

    def find_peak(self, start: float, stride: int) -> Generator[Figures, None, Figures]:
        best = dict[float, Trial]()

        def p99_ms(rate: float) -> float:
            trial = self.trial(rate, chat.TRIAL_SECONDS)
            best[rate] = min(best.get(rate, trial), trial, key=lambda one: one.p99_ms)
            return trial.p99_ms

        self.trial(start / 2, 1)
        rate = yield from search(p99_ms, start, stride, chat.P99_LIMIT_MS, swamped_ms=3 * chat.P99_LIMIT_MS)
        peak = best[rate]
        figures = {
            "moves/s": rate,
            "p99 ms": peak.p99_ms,
            "µs a move": peak.server_seconds / peak.moves * 1e6,
            "server's cores": peak.server_seconds / chat.TRIAL_SECONDS,
            "generator's lateness, p99 ms": peak.generator_late_ms,
        }
        return figures | ({"publishes a move": peak.publishes / peak.moves} if self.name == "lobbyd" else {})


def can_relay(rig: Rig, name: str) -> bool:
    return name != "lobbyd" or "relay__messages_per_second" in known_settings(rig.lobbyd)


def titled(title: str, figures: Figures) -> Figures:
    return {f"{title}: {name}": value for name, value in figures.items()}


def find_peaks(setups: list[Matches], earlier: dict[Matches, Figures]) -> dict[Matches, Figures]:
    """The searches take turns. Each begins where its earlier one ended."""
    searches = {
        one: one.find_peak(earlier[one]["moves/s"], 2) if earlier else one.find_peak(FIRST_RATES[one.name], 4)
        for one in setups
    }
    found = dict[Matches, Figures]()
    while len(found) < len(searches):
        for one in (one for one in setups if one not in found):
            try:
                next(searches[one])
            except StopIteration as end:
                found[one] = end.value
    return found


def peaks(
    single: dict[str, Matches], spread: dict[str, Matches], rounds: int
) -> Generator[tuple[str, Figures], None, dict[str, float]]:
    """Returns the last round's peaks on one node."""
    found = dict[Matches, Figures]()
    for _ in range(rounds):
        found = find_peaks([*single.values(), *spread.values()], found)
        for label, one in single.items():
            yield label, titled("peak", found[one])
        for label, two in spread.items():
            light, share = two.play(FEW_ROOMS, 2), found[two]["moves/s"] / found[single[label]]["moves/s"]
            yield label, titled("two nodes", {"peak ÷ one node's": share, **found[two]})
            yield label, {f"two nodes, {FEW_ROOMS} rooms: publishes a move": light.publishes / light.moves}
    return {label: found[one]["moves/s"] for label, one in single.items()}


def delays(setups: dict[str, Matches], half_peak: float, turns: int) -> Labelled:
    loads = {
        f"20 Hz, {FEW_ROOMS} rooms": (FEW_ROOMS * SEATS * HERTZ, FEW_ROOMS),
        "20 Hz": (ROOMS * SEATS * HERTZ, ROOMS),
        "half the peak": (half_peak, ROOMS),
    }
    for title, (rate, rooms) in loads.items():
        for _ in range(turns):
            trials = {label: one.trial(rate, 1, rooms) for label, one in setups.items()}
            for label, trial in trials.items():
                figures = {"p99 ms": trial.p99_ms, "µs a move": trial.server_seconds / rate * 1e6}
                if label != "bun" and "bun" in trials:
                    figures["p99 above Bun's, ms"] = trial.p99_ms - trials["bun"].p99_ms
                yield label, titled(title, figures)
    for label in setups:
        yield label, {"half the peak: moves/s": half_peak}


def redis_commands(matches: Matches) -> Figures:
    """Over a whole heartbeat each, so that both include the same renewals."""
    before = sum(matches.rig.redis_calls().values())
    time.sleep(HEARTBEAT_SECONDS)
    at_rest = sum(matches.rig.redis_calls().values()) - before
    playing = matches.play(ROOMS, HEARTBEAT_SECONDS)
    if math.isinf(playing.p99_ms):
        raise RuntimeError("moves were lost at 20 Hz")
    return {
        "Redis commands/s at rest": at_rest / HEARTBEAT_SECONDS,
        "Redis commands/s at 20 Hz": playing.commands / HEARTBEAT_SECONDS,
        "Redis commands a move, above rest": (playing.commands - at_rest) / playing.moves,
    }


def beside_chat(matches: Matches, turns: int) -> Turns:
    """Turns with a busy channel of 2,000 readers on the node alternate with turns in which it is silent."""
    channel = chat.gather(matches.rig, "lobbyd", matches.nodes[0], chat.CROWD, 1, "--shares-core")
    # The readers get only the time that the players leave, or the generators would delay each other.
    os.sched_setscheduler(channel.process.pid, os.SCHED_IDLE, os.sched_param(0))
    for title, rooms in {f"chat, {FEW_ROOMS} rooms": FEW_ROOMS, "chat": ROOMS}.items():
        for _ in range(turns):
            silent = matches.play(rooms, 1, shares_core=True)
            channel.tell("trial", CHAT_RATE, 1.3)
            time.sleep(0.2)
            busy, channel_ms = matches.play(rooms, 1, shares_core=True), channel.result()["p99_ms"]
            yield titled(title, {"adds to the p99, ms": busy.p99_ms - silent.p99_ms, "its own p99 ms": channel_ms})


def compare(rigs: Rigs, rounds: int) -> Labelled:
    single = {label: Matches(rig, name) for label, (rig, name) in rigs.items() if can_relay(rig, name)}
    builds = {label: one for label, one in single.items() if one.name == "lobbyd"}
    with contextlib.ExitStack() as stack:
        spread = {
            label: Matches(stack.enter_context(Rig(one.rig.lobbyd)), "lobbyd", 2) for label, one in builds.items()
        }
        rates = yield from peaks(single, spread, rounds)
    # Colyseus does not reach 20 Hz in so many rooms.
    fast = {label: one for label, one in single.items() if one.name != "colyseus"}
    if fast:
        yield from delays(fast, min(rates[label] for label in fast) / 2, DELAY_TURNS * rounds)
    for label, one in builds.items():
        yield label, redis_commands(one)
        yield from ((label, figures) for figures in beside_chat(one, DELAY_TURNS * rounds))


def cost(rig: Rig, name: str, rounds: int) -> Turns:
    """A build without the relay gives no figures."""
    if not can_relay(rig, name):
        return
    matches = Matches(rig, name, rooms=FEW_ROOMS)
    yield {}
    for _ in range(rounds):
        if math.isinf((trial := matches.play(FEW_ROOMS, 1)).p99_ms):
            raise RuntimeError("moves were lost")
        yield {"move: µs": trial.server_seconds / trial.moves * 1e6, "p99 ms": trial.p99_ms}
