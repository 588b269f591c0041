"""The chat workloads."""

import random
import statistics
import string
import time
from collections.abc import Callable

from .peak import highest_rate, p99_ms, search_rates
from .processes import cpu_seconds, memory_kib
from .rig import Figures, Load, Rig, Server, Turns

CROWD = 2000
SMALL_ROOMS = 250
P99_LIMIT_MS = 200
TRIAL_SECONDS = 3
# Longer than a heartbeat, so that lobbyd's pings count.
STEADY_SECONDS = 16


def gather(rig: Rig, name: str, server: Server, clients: int, channels: int, *options: object) -> Load:
    load = rig.load("chat", "lobbyd" if name == "bun" else name, server.port, clients, channels, *options)
    load.result()
    return load


def steady_p99_ms(load: Load, rate: float) -> float:
    load.order("trial", rate, 1)
    return float(load.order("trial", rate, STEADY_SECONDS)["p99_ms"])


def peaks(load: Load, rate: float, rounds: int, figure: str, factor: int = 1) -> Turns:
    """Each search begins where the last one ended."""
    p99_ms(load, rate, 1)
    for nth in range(rounds):
        rate = yield from search_rates(load, rate, 2 if nth else 4, P99_LIMIT_MS, TRIAL_SECONDS)
        yield {figure: rate * factor}


def world(rig: Rig, name: str, rounds: int) -> Turns:
    load = gather(rig, name, rig.serve(name), CROWD, 1)
    yield {}
    yield from peaks(load, 3000 if name == "lobbyd" else 1200, rounds, "deliveries/s", CROWD)


def rooms(rig: Rig, name: str, rounds: int) -> Turns:
    load = gather(rig, name, rig.serve(name), CROWD, SMALL_ROOMS)
    yield {}
    yield from peaks(load, 14_000 if name in ("lobbyd", "bun") else 3000, rounds, "sends/s")


def cost(channels: int, rate: int) -> Callable[[Rig, str, int], Turns]:
    """At a fixed rate, CPU time shows a change that the noise in a peak would hide."""

    def measure(rig: Rig, name: str, rounds: int) -> Turns:
        server = rig.serve(name)
        load = gather(rig, name, server, CROWD, channels)
        load.order("trial", rate, 1)
        yield {}
        for _ in range(rounds):
            before = server.cpu_seconds() + rig.redis_server.cpu_seconds()
            delay_ms = load.order("trial", rate, 1)["p99_ms"]
            used = server.cpu_seconds() + rig.redis_server.cpu_seconds() - before
            yield {"send: µs": used / rate * 1e6, "p99 ms": delay_ms}

    return measure


def moderated(channels: int, start: float) -> Callable[[Rig, str], Figures]:
    """A node with a filter of 10,000 words and one blocker in ten clients, over a plain one. They take turns."""

    def measure(rig: Rig, name: str) -> Figures:
        dice, words = random.Random(1), rig.folder / "words.txt"
        words.write_text("\n".join("".join(dice.choices(string.ascii_lowercase, k=4 + n % 6)) for n in range(10_000)))
        servers = [rig.serve(name), rig.serve(name, redis__prefix="moderated", chat__filter_file=words)]
        loads = [gather(rig, name, server, CROWD, channels) for server in servers]
        loads[1].prepare("block", 10)
        peaks = [highest_rate(load, start, P99_LIMIT_MS, TRIAL_SECONDS) for load in loads]

        def cpu(server: Server, load: Load) -> float:
            processes = [server.process.pid, rig.redis_server.process.pid]
            before = sum(map(cpu_seconds, processes))
            load.order("trial", min(peaks) / 2, 1)
            return sum(map(cpu_seconds, processes)) - before

        # Short turns, so that both meet the same noise.
        turns = [list(map(cpu, servers, loads)) for _ in range(9)]
        return {"peak": peaks[1] / peaks[0], "CPU": statistics.median(guarded / plain for plain, guarded in turns)}

    return measure


def calm(rig: Rig, name: str) -> Figures:
    return {"p99 ms": steady_p99_ms(gather(rig, name, rig.serve(name), CROWD, 1), 10)}


def quiet(rig: Rig, name: str) -> Figures:
    return {"p99 ms": steady_p99_ms(gather(rig, name, rig.serve(name), CROWD, SMALL_ROOMS), 1000)}


def idle(rig: Rig, name: str) -> Figures:
    server, clients = rig.serve(name), 10_000
    empty_kib = memory_kib(server.process.pid)
    load = gather(rig, name, server, clients, 100)

    def per_connection_after(*order: object) -> float:
        load.order(*order)
        time.sleep(4)
        return (memory_kib(server.process.pid) - empty_kib) / clients

    figures = {"KiB": per_connection_after("trial", 100, 3)}
    figures["KiB after a burst"] = per_connection_after("trial", 20_000, 0.5)
    if name == "lobbyd":
        figures["KiB after a replay"] = per_connection_after("replay", 100)
    return figures


def fairness(rig: Rig, name: str) -> Figures:
    """Small rooms, while one large channel runs at half of its peak."""
    server = rig.serve(name)
    large = gather(rig, name, server, CROWD, 1, "--shares-core")
    calm_ms = steady_p99_ms(large, 10)
    half_peak = highest_rate(large, 3000, P99_LIMIT_MS, TRIAL_SECONDS) / 2
    small = gather(rig, name, server, CROWD, SMALL_ROOMS, 1, "--shares-core")
    before, began = cpu_seconds(large.process.pid) + cpu_seconds(small.process.pid), time.monotonic()
    large.tell("trial", half_peak, STEADY_SECONDS + 2)
    small_ms = steady_p99_ms(small, 1000)
    world_ms = large.result()["p99_ms"]
    generating = cpu_seconds(large.process.pid) + cpu_seconds(small.process.pid) - before
    return {
        "small rooms' p99 above calm's, ms": small_ms - calm_ms,
        "world's p99 ms": world_ms,
        "small rooms' p99 ms": small_ms,
        "calm's p99 ms": calm_ms,
        "world deliveries/s": half_peak * CROWD,
        "generators, cores": generating / (time.monotonic() - began),
    }


def storm(rig: Rig, name: str) -> Figures:
    times = rig.load("storm", rig.serve(name).url, 10_000, 100).result()
    return {
        "resume / first": times["resume_s"] / times["first_s"],
        "first s": times["first_s"],
        "resume s": times["resume_s"],
        "XRANGE calls": rig.redis_calls().get("xrange", 0),
    }
