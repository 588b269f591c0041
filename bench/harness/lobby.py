"""The room list, and a game's whole traffic."""

import time

from .peak import highest_rate
from .processes import cpu_seconds, memory_kib
from .rig import Figures, Rig

LIGHT_RATE = 10


def room_list(rig: Rig, name: str) -> Figures:
    load = rig.load("list", name, rig.serve(name).port, 2000, 1000)
    first_bytes = load.result()["first_bytes"]
    light = load.order("quiet-trial", LIGHT_RATE, 10)
    peak = highest_rate(load, 400 if name == "lobbyd" else 5, limit_ms=1000, seconds=4)
    return {
        "changes/s": peak,
        "bytes per watcher at first": first_bytes,
        "bytes per watcher and change": light["bytes_per_change"],
    }


def mix(rig: Rig, name: str) -> Figures:
    players, seconds = 2000, 40
    nodes = [rig.serve(name), rig.serve(name)]
    pids = {"nodes": [node.process.pid for node in nodes], "Redis": [rig.redis_server.process.pid]}
    empty_kib = {who: sum(map(memory_kib, pids[who])) for who in pids}
    load = rig.load("mix", *(node.url for node in nodes), "--players", players, "--seconds", seconds)

    # Everybody has arrived by then.
    time.sleep(seconds * 0.4)
    before = {who: sum(map(cpu_seconds, pids[who])) for who in pids}
    time.sleep(window := seconds * 0.55)
    figures: Figures = {}
    for who in pids:
        figures[f"{who}, cores"] = (sum(map(cpu_seconds, pids[who])) - before[who]) / window
        figures[f"{who}, KiB per player"] = (sum(map(memory_kib, pids[who])) - empty_kib[who]) / players
    return figures | {f"{op} p99 ms": delays["p99_ms"] for op, delays in load.result()["ops"].items()}
