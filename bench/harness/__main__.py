"""Runs the chosen workloads, prints their figures, and draws all that have been measured."""

import argparse
import json
import os
import statistics
from collections.abc import Callable

from . import cards, chat, growth, lobby, plots
from .processes import SECOND_CORE
from .rig import OUTPUT, Figures, Rig

ALONE = ["lobbyd"]
WORKLOADS: dict[str, tuple[Callable[[Rig, str], Figures], list[str]]] = {
    "world": (chat.world, ["lobbyd", "bun"]),
    "rooms": (chat.rooms, ["lobbyd", "bun", "nchan", "socketio"]),
    "world-moderated": (chat.moderated(1, 320), ALONE),
    "rooms-moderated": (chat.moderated(chat.SMALL_ROOMS, 4000), ALONE),
    "calm": (chat.calm, ["lobbyd", "bun"]),
    "quiet": (chat.quiet, ["lobbyd", "bun"]),
    "idle": (chat.idle, ["lobbyd", "bun"]),
    "list": (lobby.room_list, ["lobbyd", "colyseus"]),
    "storm": (chat.storm, ALONE),
    "fairness": (chat.fairness, ALONE),
    "mix": (lobby.mix, ALONE),
    "audiences": (growth.audiences, ALONE),
    "connections-1500": (growth.grown(), ALONE),
    "connections-15000": (growth.grown(connections=15_000), ALONE),
    "channels-10000": (growth.grown(connections=1600, channels=10_000), ALONE),
    "channels-100000": (growth.grown(connections=1600, channels=100_000), ALONE),
    "rooms-10000": (growth.grown(rooms=10_000), ALONE),
    "rooms-100000": (growth.grown(rooms=100_000), ALONE),
    "users-100000": (growth.grown(users=100_000), ALONE),
    "users-1000000": (growth.grown(users=1_000_000), ALONE),
    "cards-steam": (cards.memory(cards.steam_id), ALONE),
    "cards-uuid": (cards.memory(cards.uuid_id), ALONE),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS), metavar="NAME")
    parser.add_argument("--servers", nargs="+", choices=["lobbyd", "bun", "nchan", "socketio", "colyseus"])
    parser.add_argument("--rounds", type=int, default=3, help="servers take turns, and the median counts")
    args = parser.parse_args()
    os.sched_setaffinity(0, {SECOND_CORE})
    OUTPUT.mkdir(parents=True, exist_ok=True)
    record = OUTPUT / "results.json"
    results: plots.Results = json.loads(record.read_text()) if record.exists() else {}

    for workload in args.workloads:
        measure, servers = WORKLOADS[workload]
        if not (chosen := [name for name in servers if name in (args.servers or servers)]):
            continue
        measured = results[workload] = {name: {} for name in chosen}
        for _ in range(args.rounds):
            for name, figures in measured.items():
                with Rig() as rig:
                    for figure, value in measure(rig, name).items():
                        figures.setdefault(figure, []).append(value)
        for name, figures in measured.items():
            for figure, values in figures.items():
                spread = f"({min(values):,.2f} to {max(values):,.2f})" if len(values) > 1 else ""
                median = statistics.median(values)
                ours = statistics.median(measured.get("lobbyd", {}).get(figure, [0]))
                ratio = f"lobbyd: {ours / median:.2f} ×" if name != "lobbyd" and ours and median else ""
                print(f"{workload:18} {name:9} {median:14,.2f} {figure} {spread} {ratio}", flush=True)
        record.write_text(json.dumps(results, indent=1))
    plots.draw(results, OUTPUT / "performance.svg")
    print(f"The figures and the plot are in {OUTPUT}")


main()
