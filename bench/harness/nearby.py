"""What `user.nearby` costs among few players and among many, and how long a crowd in one spot holds Redis."""

import argparse
import math
import os
import signal
import statistics
import sys
import time
from pathlib import Path

from . import builds, crowd, report
from .builds import OUTPUT
from .locations import Globe, Map, Surface
from .processes import FIRST_CORE, SECOND_CORE
from .rig import Figures, Rig
from .world import RADIUS_METRES, World

PLAYERS_PER_KM2, SEARCHERS = 4, 100
# The side of each crowd's square, in metres. On a map, a crowd at one point is quartered down to the finest grid.
CROWDS: dict[str, tuple[Surface, float]] = {
    "in one cell of the globe": (Globe(), 0),
    "at one point of a map": (Map(), 0),
    "in 10 × 10 units of a map": (Map(), 10 * Map.metres_per_unit),
}


def populate(rig: Rig, surface: Surface, players: int) -> World:
    world = World(rig, surface, 1000 * math.sqrt(players / PLAYERS_PER_KM2), FIRST_CORE)
    world.fill(players, lists_names=False)
    return world


def take_turn(world: World) -> Figures:
    """The cost of one search. Each starts at a new spot, so that a large world gains nothing from the CPU's caches."""
    world.move_searchers(margin=RADIUS_METRES)
    node, redis, trips, answers = world.server, world.rig.redis_server, list[float](), {}
    commands = sum(world.rig.redis_calls().values())
    node_began, redis_began = node.cpu_seconds(), redis.cpu_seconds()
    for user in world.searchers:
        began = time.perf_counter()
        answers[user] = world.search(user)
        trips.append(time.perf_counter() - began)
    in_node, in_redis = node.cpu_seconds() - node_began, redis.cpu_seconds() - redis_began
    commands = sum(world.rig.redis_calls().values()) - commands
    for user, found in answers.items():
        world.check(user, found)
    return {
        "CPU µs": (in_node + in_redis) / SEARCHERS * 1e6,
        "Redis's CPU µs": in_redis / SEARCHERS * 1e6,
        "round trip µs": statistics.median(trips) * 1e6,
        "Redis commands": commands / SEARCHERS,
    }


def compare(lobbyd: Path, surface: Surface, few: int, many: int, rounds: int) -> dict[str, list[float]]:
    measured = dict[str, list[float]]()
    with Rig(lobbyd) as one, Rig(lobbyd) as other:
        worlds = populate(one, surface, few), populate(other, surface, many)
        # This turn loads the scripts.
        for world in worlds:
            world.connect(SEARCHERS)
            take_turn(world)
        for _round in range(rounds):
            small, large = map(take_turn, worlds)
            for figure in small:
                measured.setdefault(f"{figure} among {few:,}", []).append(small[figure])
                measured.setdefault(f"{figure} among {many:,}", []).append(large[figure])
                ratio = f"{figure.removesuffix(' µs')}, many ÷ few"
                measured.setdefault(ratio, []).append(large[figure] / small[figure])
    return measured


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/nearby", description=__doc__)
    parser.add_argument("--players", type=int, nargs=2, default=[10_000, 1_000_000], metavar=("FEW", "MANY"))
    parser.add_argument("--crowd", type=int, default=50_000, help="how many stand in one spot")
    parser.add_argument("--rounds", type=int, default=15, help="the median counts")
    args = parser.parse_args()
    if not 500 <= args.players[0] < args.players[1] <= 10_000_000:
        parser.error("FEW must be at least 500, and MANY larger, up to 10,000,000")
    if min(args.crowd, args.rounds) < 1:
        parser.error("every number must be at least 1")
    return args


def main() -> None:
    args = parse_arguments()
    lobbyd = Path(given).resolve() if (given := os.environ.get("SERVER_BINARY")) else builds.current()
    # The servers have sessions of their own, so only unwinding ends them.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))
    os.sched_setaffinity(0, {SECOND_CORE})
    OUTPUT.mkdir(parents=True, exist_ok=True)
    few, many = args.players
    for surface in (Globe(), Map()):
        began, measured = time.monotonic(), compare(lobbyd, surface, few, many, args.rounds)
        report.show(f"a search on the {surface.name}", {"lobbyd": measured}, time.monotonic() - began)
    for name, (surface, side) in CROWDS.items():
        began = time.monotonic()
        with Rig(lobbyd) as rig:
            measured = {figure: [value] for figure, value in crowd.measure(rig, surface, side, args.crowd).items()}
        report.show(f"a crowd of {args.crowd:,} {name}", {"lobbyd": measured}, time.monotonic() - began)


main()
