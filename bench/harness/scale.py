"""How a fixed load divides among more nodes, and among more primaries of a Redis Cluster."""

import binascii
import itertools

from .game import FIXED_PLAYERS, Game
from .rig import SLOTS, Figures, Rig, Turns, slots_of

NODES = (1, 2, 4)
PRIMARIES = (1, 3)


def spread_buckets() -> list[str]:
    """One on each primary."""

    def slot(bucket: str) -> int:
        return binascii.crc_hqx(f"b:{bucket}".encode(), 0) % SLOTS

    names, count = (f"bench{number}" for number in itertools.count()), max(PRIMARIES)
    return [next(name for name in names if slot(name) in slots_of(index, count)) for index in range(count)]


def shares(games: dict[int, Game], who: str, rounds: int) -> Turns:
    """The cores of each of `who`, busiest first, and as a share of what a single one uses."""
    for game in games.values():
        game.begin(FIXED_PLAYERS)
    for _ in range(rounds):
        figures: Figures = {}
        cores = {count: game.turn()[1] for count, game in games.items()}
        single = cores[1][who][0]
        for count, used in cores.items():
            figures |= {f"{count}: {side}, cores": sum(used[side]) for side in ("nodes", "Redis")}
            figures[f"{count}: total share"] = sum(used[who]) / single
            for nth, one in enumerate(sorted(used[who], reverse=True), 1):
                figures[f"{count}: share {nth}"] = one / single
        yield figures


def nodes(rig: Rig, _: str, rounds: int) -> Turns:
    games = {count: Game(rig.enter_context(Rig(rig.lobbyd)), count) for count in NODES}
    return shares(games, "nodes", rounds)


def primaries(rig: Rig, _: str, rounds: int) -> Turns:
    games = {count: Game(rig.enter_context(Rig(rig.lobbyd, count)), 1, spread_buckets()) for count in PRIMARIES}
    return shares(games, "Redis", rounds)
