"""How long a crowd in one spot makes lobbyd hold Redis, from its slow log."""

from typing import Any

from . import scripts
from .locations import Surface
from .processes import SECOND_CORE, await_true
from .rig import Figures, Rig
from .world import LIMIT, SHARDS, World

VISITORS, SEARCHES_EACH = 100, 5
# A scan of the whole crowd is slow in Python. The other searches must only find enough players.
SCANNED = 10
# Logging every command inside a script would make the script slower.
LOGGED_FROM_US = 50
SHARD_PREFIXES = [f"lobbyd:{{u:{shard}}}" for shard in range(SHARDS)]


def slowest(rig: Rig, step: str) -> Figures:
    """Of all scripts and commands since the last step. A time below `LOGGED_FROM_US` is given as that."""
    redis: Any = rig.redis
    log = redis.execute_command("SLOWLOG", "GET", scripts.LOG_LENGTH)
    redis.slowlog_reset()
    if len(log) == scripts.LOG_LENGTH:
        raise RuntimeError("the slow log has overflowed")
    names = scripts.names(rig.lobbyd)
    calls = [
        (us, names.get(words[1], "a script") if words[0] == "EVALSHA" else words[0])
        for _, _, us, words, *_ in log
        if words[0] != "SLOWLOG"
    ]
    calls = sorted(calls, reverse=True) + scripts.REPEATS * [(LOGGED_FROM_US, "none")]
    return {
        f"{step}: longest ms, {calls[0][1]}": calls[0][0] / 1000,
        f"{step}: {scripts.REPEATS}th longest ms": calls[scripts.REPEATS - 1][0] / 1000,
        f"{step}: calls over 5 ms": sum(us > 5000 for us, _ in calls),
    }


def any_shard_has(rig: Rig, suffix: str) -> bool:
    redis: Any = rig.redis
    return bool(redis.exists(*(f"{prefix}:{suffix}" for prefix in SHARD_PREFIXES)))


def search(world: World) -> None:
    for number, user in enumerate(SEARCHES_EACH * list(world.searchers)):
        found = world.search(user)
        if number < SCANNED:
            world.check(user, found)
        elif len(found) != LIMIT:
            raise RuntimeError(f"{user} found only {len(found)} of the crowd")


def leave(world: World, crowd: int) -> None:
    """Half of the visitors clear their location first, and the others only disconnect."""
    redis: Any = world.rig.redis
    for number, player in enumerate(world.searchers.values()):
        if number % 2:
            player.call("location.set", location=None)
        player.close()
    await_true("the visitors are offline", lambda: sum(redis.zcard(f"{p}:online") for p in SHARD_PREFIXES) == crowd)


def sweep(rig: Rig) -> None:
    """Ends every lease at once, as when the crowd's nodes die."""
    with rig.redis.pipeline(transaction=True) as transaction:
        for prefix in SHARD_PREFIXES:
            transaction.zunionstore(f"{prefix}:online", {f"{prefix}:online": 0})
        transaction.slowlog_reset()
        transaction.execute()
    await_true("the crowd is swept", lambda: not any_shard_has(rig, "online") and not any_shard_has(rig, "retired"))


def measure(rig: Rig, surface: Surface, side: float, crowd: int) -> Figures:
    """Redis has a core to itself, so that its slow log shows its own time."""
    world = World(rig, surface, side, SECOND_CORE)
    world.fill(crowd, lists_names=True)
    scripts.start_log(rig, LOGGED_FROM_US)
    world.connect(VISITORS)
    # The second time, each also leaves their former spot.
    world.move_searchers()
    world.move_searchers()
    figures = slowest(rig, "join")
    search(world)
    figures |= slowest(rig, "search")
    leave(world, crowd)
    figures |= slowest(rig, "leave")
    sweep(rig)
    figures |= slowest(rig, "sweep")
    if left := list(rig.redis.scan_iter("lobbyd:{n:users:*", count=10_000)):
        raise RuntimeError(f"the sweep has left {left}")
    return figures
