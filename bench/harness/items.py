"""Grants through lobbyd's API: their rate against pgbench's, and their cost among few players and among many."""

import argparse
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import builds, report
from .actions import Deployment
from .api import compact, token
from .builds import OUTPUT
from .database import await_first_copy, connect_backends
from .postgres import Postgres, program
from .processes import FIRST_CORE, SECOND_CORE, await_true
from .rig import Figures, Rig

# As in bench/load/src/costs.
CLIENTS, FIRST_ID = 32, 76_561_198_000_000_000
GAME = {
    "items__coins__max": 10**12,
    "items__gems__max": 10**12,
    "shop__gem__cost__coins": 1,
    "shop__gem__reward__gems": 1,
}

# Each player has three entries, from an hour ago. They count as summed up, or the node would sum them during the turns.
LEDGERS = """
CREATE TEMPORARY VIEW players AS SELECT n, ({first_id} + n)::text AS id,
  (extract(epoch FROM now()) * 1000)::bigint - 3600000 AS at FROM generate_series(0::bigint, {count} - 1) AS n;
BEGIN;
INSERT INTO items SELECT id, 'coins', 30, 3 FROM players;
INSERT INTO ledger SELECT id, number, 'coins', 10, 0,
  lpad(to_hex(at), 12, '0') || lpad(to_hex(3 * n + number), 16, '0'), 'backend', 'bench', at
  FROM players, (VALUES (1), (2), (3)) AS entries (number) ORDER BY n, number;
INSERT INTO item_flows_position SELECT 1, MAX(entry_id) FROM ledger;
COMMIT;
VACUUM ANALYZE items, ledger;
CHECKPOINT;
"""
SURPLUS = "SELECT (SELECT SUM(count) FROM items) - (SELECT SUM(gained - spent) FROM ledger)"


@dataclass
class Turn:
    rate: float
    # Of the node, Redis and PostgreSQL, for each one that was done.
    cpu_us: float


class Economy:
    """A node with its own Redis and PostgreSQL, whose players each have a ledger."""

    def __init__(self, rig: Rig, players: int) -> None:
        self.players, self.postgres = players, rig.enter_context(Postgres())
        self.deployment = Deployment(rig, FIRST_CORE, database__url=self.postgres.url, **GAME)
        await_first_copy(self.postgres)
        self.postgres.run(LEDGERS.format(first_id=FIRST_ID, count=players))
        self.deployment.load.order("players", players)
        buyers = [f"buyer{number}" for number in range(CLIENTS)]
        self.deployment.api.call_each("POST", ((f"/users/{it}/items", {"add": {"coins": 10**9}}) for it in buyers))
        self.deployment.add_users([token(buyer) for buyer in buyers])
        self.entries = 3 * players + CLIENTS

    def grant(self, seconds: int) -> Turn:
        connect_backends(self.deployment)
        return self._turn(lambda: self._repeat("grant", seconds))

    def buy(self, seconds: int) -> Turn:
        return self._turn(lambda: self._repeat("buy", seconds))

    def pgbench(self, seconds: int) -> Turn:
        turn = self._turn(lambda: self._run_pgbench(seconds))
        self.postgres.run("DELETE FROM outbox WHERE kind = 'pgbench'; VACUUM outbox")
        return turn

    def check(self) -> None:
        # A purchase has a row for the coins and one for the gems.
        entries = int(self.postgres.run("SELECT COUNT(*) FROM ledger WHERE item = 'coins'"))
        if entries != self.entries or self.postgres.run(SURPLUS) != "0":
            raise RuntimeError(f"the ledger has {entries} of {self.entries} entries, or does not add up to the items")

    def _turn(self, work: Callable[[], tuple[int, float]]) -> Turn:
        """`work` gives how many it did, and in how many seconds."""
        before = self._cpu_seconds()
        count, seconds = work()
        self.entries += count
        return Turn(count / seconds, (self._cpu_seconds() - before) / count * 1e6)

    def _cpu_seconds(self) -> float:
        return self.deployment.usage().seconds + self.postgres.cpu_seconds()

    def _repeat(self, action: str, seconds: int) -> tuple[int, float]:
        """The time includes the `item.update` jobs that are left over, so that no work is put off."""
        began = time.monotonic()
        count = self.deployment.repeat(action, seconds)
        await_true("the outbox is empty", lambda: self.postgres.run("SELECT COUNT(*) FROM outbox") == "0")
        return count, time.monotonic() - began

    def _run_pgbench(self, seconds: int) -> tuple[int, float]:
        """It inherits this process's core, which is the generator's. Its time leaves out connecting."""
        now = int(time.time() * 1000)
        variables = {
            "first_id": FIRST_ID,
            "players": self.players,
            "now": now,
            "now_hex": f"{now:012x}",
            "answer": compact({"items": {"coins": 31}, "version": 4}),
            "payload": compact([[str(FIRST_ID), {"Items": 4}]]),
        }
        words = [str(program("pgbench")), "--no-vacuum", "--protocol=prepared", f"--client={CLIENTS}"]
        words += [f"--time={seconds}", f"--file={Path(__file__).with_name('grant.sql')}"]
        words += [f"--define={name}={value}" for name, value in variables.items()]
        output = subprocess.run([*words, self.postgres.url], stdout=subprocess.PIPE, text=True, check=True).stdout
        (count,), (rate,) = re.findall(r"actually processed: (\d+)", output), re.findall(r"tps = ([\d.]+)", output)
        return int(count), int(count) / float(rate)


def play_round(few: Economy, many: Economy, seconds: int) -> Figures:
    pgbench, small, large, buy = few.pgbench(seconds), few.grant(seconds), many.grant(seconds), few.buy(seconds)
    return {
        "pgbench: transactions/s": pgbench.rate,
        f"grants/s among {few.players:,}": small.rate,
        "grants ÷ pgbench": small.rate / pgbench.rate,
        "shop.buy/s": buy.rate,
        "shop.buy ÷ pgbench": buy.rate / pgbench.rate,
        f"grants/s among {many.players:,}": large.rate,
        "time of a grant, many ÷ few": small.rate / large.rate,
        f"CPU µs of a grant among {few.players:,}": small.cpu_us,
        f"CPU µs of a grant among {many.players:,}": large.cpu_us,
        "CPU of a grant, many ÷ few": large.cpu_us / small.cpu_us,
    }


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/items", description=__doc__)
    parser.add_argument("--players", type=int, nargs=2, default=[10_000, 1_000_000], metavar=("FEW", "MANY"))
    parser.add_argument("--rounds", type=int, default=7, help="the median counts")
    parser.add_argument("--seconds", type=int, default=2, help="the length of a turn")
    args = parser.parse_args()
    if min(*args.players, args.rounds, args.seconds) < 1:
        parser.error("every number must be at least 1")
    return args


def main() -> None:
    args = parse_arguments()
    lobbyd = Path(given).resolve() if (given := os.environ.get("SERVER_BINARY")) else builds.current()
    # The servers have sessions of their own, so only unwinding ends them.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))
    os.sched_setaffinity(0, {SECOND_CORE})
    OUTPUT.mkdir(parents=True, exist_ok=True)
    began, measured = time.monotonic(), dict[str, list[float]]()
    with Rig(lobbyd) as one, Rig(lobbyd) as other:
        few, many = Economy(one, args.players[0]), Economy(other, args.players[1])
        # This round opens the nodes' connections and fills the caches.
        play_round(few, many, args.seconds)
        for _round in range(args.rounds):
            for figure, value in play_round(few, many, args.seconds).items():
                measured.setdefault(figure, []).append(value)
        few.check()
        many.check()
    report.show("items", {"lobbyd": measured}, time.monotonic() - began)


main()
