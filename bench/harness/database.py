"""What a database adds to each op, whether writing to it keeps up, and how long a load from it takes."""

import contextlib
import subprocess
import time
from collections.abc import Callable
from http.client import HTTPConnection
from typing import Any

from .actions import Deployment, Usage
from .api import API_KEY, Api
from .postgres import Postgres
from .processes import FIRST_CORE, SECOND_CORE, await_true, memory_kib
from .resp import write_commands
from .rig import Figures, Rig, Server, Turns

STUDIO: dict[str, Any] = {"boards__bench__keep": "best", "cards__level__max": 99, "cards__coins__max": 10**9}
# Each with the generator's name for it.
ACTIONS = {"join and leave": "join", "send": "send", "connect, log in and close": "login"}
CALLS = {"score": "score", "card change": "card", "new friendship": "friend"}
TURN_SECONDS = 1
# The node looks for changes twice a second, and reports what it found.
ROUND_SECONDS = 0.55
FLOOD_SECONDS = 20

# Each player has a name, a score, a card with two values, and four friends.
PLAYERS = """
CREATE TEMPORARY VIEW players AS SELECT n, (76561198000000000 + n)::text AS id, 'Player ' || n AS name,
  (extract(epoch FROM now()) * 1000)::bigint AS now FROM generate_series(0::bigint, {count} - 1) AS n;
INSERT INTO users (user_id, name, folded_name, seen_at) SELECT id, name, lower(name), now FROM players;
INSERT INTO user_settings (user_id, name) SELECT id, name FROM players;
INSERT INTO scores SELECT 'bench', (SELECT period FROM board_periods), id, n * 7919 % 1000003, now * 1000 + n, name,
  NULL, 1 FROM players;
INSERT INTO cards SELECT id, field, 1 + n * 7919 % most, 0
  FROM players, (VALUES ('coins', 1000003), ('level', 99)) AS fields (field, most);
INSERT INTO relations SELECT id, 'friend', (76561198000000000 + (n + step + {count}) % {count})::text, now
  FROM players, unnest(ARRAY[-2, -1, 1, 2]) AS step;
VACUUM ANALYZE;
"""


def metric(node: Server, name: str) -> float:
    with contextlib.closing(HTTPConnection("127.0.0.1", node.port)) as connection:
        connection.request("GET", "/metrics")
        lines = connection.getresponse().read().decode().splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith(f"lobbyd_{name} "))


def await_first_copy(postgres: Postgres) -> None:
    busy = "SELECT COUNT(*) FROM partitions WHERE is_copied + is_repaired < 2"
    await_true("the database has nothing left to copy or repair", lambda: postgres.run(busy) == "0")


def deploy(rig: Rig, postgres: Postgres | None) -> Deployment:
    settings = STUDIO | ({"database__url": postgres.url} if postgres else {})
    deployment = Deployment(rig, FIRST_CORE, **settings)
    if postgres:
        await_first_copy(postgres)
    return deployment


def connect_backends(deployment: Deployment) -> None:
    deployment.load.order("backends", f"127.0.0.1:{deployment.node.port}", API_KEY)


def turn(deployment: Deployment, action: str, at_rest: Usage, is_recorded: bool) -> tuple[int, float]:
    """How many were done, and the CPU time of each. It includes writing them to the database after the turn."""
    before, count = deployment.usage(), deployment.repeat(action, TURN_SECONDS)
    ended = time.monotonic()
    time.sleep(ROUND_SECONDS if is_recorded else 0.05)
    while is_recorded and metric(deployment.node, "database_lag_seconds") > ROUND_SECONDS:
        time.sleep(ROUND_SECONDS)
    return count, (deployment.usage() - before - at_rest * (time.monotonic() - ended)).seconds / count


def each_action(rig: Rig, _: str, rounds: int) -> Turns:
    postgres = rig.enter_context(Postgres())
    plain, recorded = deploy(rig.enter_context(Rig(rig.lobbyd)), None), deploy(rig, postgres)
    for deployment in (plain, recorded):
        deployment.load.order("actors")
    time.sleep(2 * ROUND_SECONDS)
    plain_rest, recorded_rest = plain.each_second_at_rest(2), recorded.each_second_at_rest(2)
    yield {"at rest: cores without": plain_rest.seconds, "at rest: cores with": recorded_rest.seconds}
    for title, action in (ACTIONS | CALLS).items():
        for deployment in (recorded, plain):
            connect_backends(deployment)
            deployment.repeat(action, ROUND_SECONDS)
        for _turn in range(rounds):
            plain_count, plain_seconds = turn(plain, action, plain_rest, False)
            before = postgres.cpu_seconds()
            count, seconds = turn(recorded, action, recorded_rest, True)
            yield {
                f"{title}: µs without": plain_seconds * 1e6,
                f"{title}: µs with": seconds * 1e6,
                f"{title}: CPU ratio": seconds / plain_seconds,
                f"{title}: PostgreSQL's µs": (postgres.cpu_seconds() - before) / count * 1e6,
                f"{title}: rate ratio": count / plain_count,
            }


def keeping_up(rig: Rig, _: str) -> Figures:
    """Scores of new players, as fast as the node takes them. The backlog and the lag must not grow."""
    postgres = rig.enter_context(Postgres())
    deployment = deploy(rig, postgres)
    connect_backends(deployment)
    before, ends = postgres.cpu_seconds(), time.monotonic() + FLOOD_SECONDS
    deployment.load.tell("repeat", "score", FLOOD_SECONDS)
    samples = list[tuple[float, float]]()
    while time.monotonic() < ends:
        samples.append((metric(deployment.node, "database_backlog"), metric(deployment.node, "database_lag_seconds")))
        time.sleep(0.25)
    count = deployment.load.result()["done"]
    figures = {
        "scores/s": count / FLOOD_SECONDS,
        "PostgreSQL's cores": (postgres.cpu_seconds() - before) / FLOOD_SECONDS,
    }
    await_true("the database has every score", lambda: postgres.run("SELECT COUNT(*) FROM scores") == str(count))
    for half, seen in (("first", samples[: len(samples) // 2]), ("second", samples[len(samples) // 2 :])):
        figures[f"{half} half: largest backlog"] = max(backlog for backlog, _ in seen)
        figures[f"{half} half: longest lag, s"] = max(lag for _, lag in seen)
    return figures


def load_from_database(rig: Rig, players: int) -> Figures:
    """Leaves the players in Redis, and ends the node and PostgreSQL."""
    redis: Any = rig.redis
    with Postgres() as postgres:
        node = rig.serve("lobbyd", SECOND_CORE, database__url=postgres.url, **STUDIO)
        api, last = Api(node.port), str(76_561_198_000_000_000 + players - 1)
        # These make the board's period and the cards' layouts, and give every shard something to lose.
        api.call_each("POST", [("/boards/bench/scores", {"user": "first", "score": 1})])
        cards = ((f"/users/early{number}/card", {"set": {"level": 99, "coins": 10**9}}) for number in range(1000))
        api.call_each("POST", cards)
        await_first_copy(postgres)
        written = "SELECT (SELECT COUNT(*) FROM scores) + (SELECT COUNT(*) FROM cards)"
        await_true("the database has them", lambda: postgres.run(written) == "2001")
        postgres.run(PLAYERS.format(count=players))

        partitions = redis.keys("*}:sql")
        clocks = {"node": node.cpu_seconds, "Redis": rig.redis_server.cpu_seconds, "PostgreSQL": postgres.cpu_seconds}
        before = {name: clock() for name, clock in clocks.items()}
        memory = [memory_kib(node.process.pid)]

        def is_loaded() -> bool:
            memory.append(memory_kib(node.process.pid))
            return all(redis.hget(partition, "status") == "ready" for partition in partitions)

        redis.flushall()
        began = time.monotonic()
        await_true("Redis is loaded", is_loaded, 600)
        figures = {"load: s": time.monotonic() - began}
        figures |= {f"load: {name}'s CPU s": clock() - before[name] for name, clock in clocks.items()}
        export = api.call_each("GET", [(f"/users/{last}/export", None)])
        if (len(export["friends"]), len(export["scores"])) != (4, 1) or not export["card"]["coins"]:
            raise RuntimeError(f"the last player was not loaded whole: {export}")
        node.process.kill()
    return figures | {"node's MiB before": memory[0] / 1024, "node's peak MiB": max(memory) / 1024}


def loading(players: int) -> Callable[[Rig, str], Figures]:
    """Redis has a core to itself. The node and PostgreSQL share the other, which `redis-cli` then has alone."""

    def measure(rig: Rig, _: str) -> Figures:
        figures, file = load_from_database(rig, players), rig.folder / "commands"
        write_commands(rig.redis_server.port, file)
        empty = rig.enter_context(Rig(rig.lobbyd))
        with file.open() as commands:
            words, began = ["redis-cli", "-p", str(empty.redis_server.port), "--pipe"], time.monotonic()
            subprocess.run(words, stdin=commands, stdout=subprocess.DEVNULL, check=True)
            seconds = time.monotonic() - began
        keys: Any = empty.redis.dbsize()
        return figures | {"keys": keys, "pipe: s": seconds, "load ÷ pipe": figures["load: s"] / seconds}

    return measure
