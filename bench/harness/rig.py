"""A fresh Redis, the servers on it, and the load generators that use them."""

import contextlib
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from string import Template
from typing import Any

from redis import Redis

from .api import Api
from .builds import OUTPUT, ROOT, as_variables, known_settings
from .processes import FIRST_CORE, SECOND_CORE, Process, await_port, await_true, cpu_seconds, free_port, pinned

PEERS = ROOT / "bench/peers"
SLOTS = 16_384

Figures = dict[str, float]
# A measurement that gives way to the other servers' at each `yield`. What it yields may be empty.
Turns = Iterator[Figures]


@dataclass
class Server:
    process: Process
    port: int

    @property
    def url(self) -> str:
        return f"ws://127.0.0.1:{self.port}/ws"

    def cpu_seconds(self) -> float:
        return cpu_seconds(self.process.pid)


class Load:
    """A running generator. Each answer is a line of JSON, and empty once it has given up."""

    def __init__(self, start: Callable[[], Process]) -> None:
        self.start = start
        self.process = start()
        self.preparations: list[tuple[object, ...]] = []

    def restart(self) -> None:
        self.process = self.start()
        self.result()
        for order in self.preparations:
            self.order(*order)

    def prepare(self, *order: object) -> None:
        """An order that is given again after a restart."""
        self.preparations.append(order)
        self.order(*order)

    def tell(self, *order: object) -> None:
        with contextlib.suppress(BrokenPipeError):
            os.write(
                self.process.stdin.fileno() if self.process.stdin else -1, " ".join(map(str, order)).encode() + b"\n"
            )

    def answer(self) -> dict[str, Any]:
        line = self.process.stdout.readline() if self.process.stdout else ""
        if os.environ.get("VERBOSE"):
            print(f"    {line.strip()}", file=sys.stderr)
        return dict(json.loads(line or "{}"))

    def result(self) -> dict[str, Any]:
        answer = self.answer()
        if not answer.get("complete", bool(answer)):
            raise RuntimeError(f"the load failed or lost messages: {answer}; logs are in {OUTPUT}")
        return answer

    def order(self, *order: object) -> dict[str, Any]:
        self.tell(*order)
        return self.result()


class Rig(contextlib.ExitStack):
    """Servers and Redis share the first core, unless told otherwise, and generators have the second."""

    def __init__(self, lobbyd: Path, primaries: int = 0) -> None:
        """With `primaries`, Redis is a Cluster."""
        super().__init__()
        self.lobbyd = lobbyd
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.redis_servers = self._start_cluster(primaries) if primaries else [self._start_redis()]
        self.redis_server = self.redis_servers[0]
        self.redis = self._connect(self.redis_server)

    def serve(self, name: str, core: int = FIRST_CORE, **settings: object) -> Server:
        """`settings` are lobbyd's, with `__` for the dot. `toml` is the text of a file of settings."""
        port, redis_port = free_port(), self.redis_server.port
        if name == "lobbyd":
            addresses = {"http__listen": f"127.0.0.1:{port}", "redis__url": f"redis://127.0.0.1:{redis_port}"}
            (file := self.folder / f"{port}.toml").write_text(str(settings.pop("toml", "")))
            variables = as_variables(known_settings(self.lobbyd) | addresses | settings)
            server = self._start(name, core, port, ["env", *variables, self.lobbyd, "serve", "--config", file])
            Api(port).await_ready()
            return server
        config = self.folder / "nginx.conf"
        config.write_text(Template((PEERS / "nchan.conf").read_text()).substitute(port=port, redis_port=redis_port))
        commands: dict[str, list[object]] = {
            "bun": [PEERS / "node_modules/.bin/bun", PEERS / "bun.js", port, redis_port],
            "bun-relay": [PEERS / "node_modules/.bin/bun", PEERS / "bun-relay.js", port],
            "colyseus-relay": ["env", "NODE_ENV=production", "node", PEERS / "colyseus-relay.js", port],
            "socketio": ["node", PEERS / "socketio.js", port, redis_port],
            "colyseus": ["env", "NODE_ENV=production", "node", PEERS / "colyseus.js", port, redis_port],
            "nchan": ["nginx", "-p", self.folder, "-c", config],
        }
        server = self._start(name, core, port, commands[name])
        # The peers do not say when they have reached Redis.
        time.sleep(1)
        return server

    def load(self, *arguments: object) -> Load:
        command = [ROOT / "target/load/release/lobbyd-load", *arguments]
        return Load(lambda: self.enter_context(pinned(SECOND_CORE, command, self.folder)))

    def redis_calls(self) -> dict[str, int]:
        """How often each command has run, inside scripts too."""
        stats: Any = self.redis.info("commandstats")
        return {name.removeprefix("cmdstat_"): stat["calls"] for name, stat in stats.items()}

    def _start_redis(self, *options: object) -> Server:
        command = ["redis-server", "--bind", "127.0.0.1", "--port", port := free_port(), "--save", "", *options]
        return self._start("redis", FIRST_CORE, port, command)

    def _start_cluster(self, primaries: int) -> list[Server]:
        servers, clients, first_bus = list[Server](), list[Any](), free_port()
        for index in range(primaries):
            bus, file = free_port() if index else first_bus, f"nodes-{index}.conf"
            options = ["--cluster-enabled", "yes", "--cluster-port", bus, "--cluster-config-file", file]
            servers.append(self._start_redis(*options))
            clients.append(self._connect(servers[-1]))
            slots = slots_of(index, primaries)
            clients[-1].execute_command("CLUSTER", "ADDSLOTSRANGE", slots[0], slots[-1])
            if index:
                clients[-1].execute_command("CLUSTER", "MEET", "127.0.0.1", servers[0].port, first_bus)
        for client in clients:
            await_true("the Cluster is whole", partial(is_cluster_whole, client))
        return servers

    def _connect(self, server: Server) -> Redis:
        client = Redis(port=server.port, decode_responses=True, encoding_errors="replace", socket_timeout=60)
        self.callback(client.close)
        return client

    def _start(self, name: str, core: int, port: int, command: list[object]) -> Server:
        log = self.enter_context((OUTPUT / f"{name}.log").open("a"))
        process = self.enter_context(pinned(core, command, self.folder, log))
        await_port(port)
        return Server(process, port)


def slots_of(index: int, primaries: int) -> range:
    return range(index * SLOTS // primaries, (index + 1) * SLOTS // primaries)


def is_cluster_whole(client: Any) -> bool:
    return "cluster_state:ok" in str(client.execute_command("CLUSTER", "INFO"))
