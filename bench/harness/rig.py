"""A fresh Redis, the servers on it, and the load generators that use them."""

import contextlib
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

from redis import Redis

from .processes import FIRST_CORE, SECOND_CORE, Process, await_port, free_port, pinned

ROOT = Path(__file__).resolve().parents[2]
PEERS = ROOT / "bench/peers"
OUTPUT = ROOT / "target/bench"

Figures = dict[str, float]


@dataclass
class Server:
    process: Process
    port: int

    @property
    def url(self) -> str:
        return f"ws://127.0.0.1:{self.port}/ws"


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

    def __init__(self, lobbyd: Path = ROOT / "target/release/lobbyd") -> None:
        super().__init__()
        self.lobbyd = lobbyd
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.redis_server = self._start("redis", FIRST_CORE, port := free_port(), self._redis_command(port))
        self.redis = self.enter_context(Redis(port=port, decode_responses=True, socket_timeout=60))

    def serve(self, name: str, core: int = FIRST_CORE, **settings: object) -> Server:
        """`settings` are lobbyd's, with `__` for the dot."""
        port, redis_port = free_port(), self.redis_server.port
        config = self.folder / "nginx.conf"
        config.write_text(Template((PEERS / "nchan.conf").read_text()).substitute(port=port, redis_port=redis_port))
        commands: dict[str, list[object]] = {
            "lobbyd": [
                *["env", *(f"LOBBYD_{key.upper()}={value}" for key, value in settings.items())],
                *[self.lobbyd, "serve", "--config", ROOT / "bench/lobbyd.toml"],
                *["--listen", f"127.0.0.1:{port}", "--redis-url", f"redis://127.0.0.1:{redis_port}"],
            ],
            "bun": [PEERS / "node_modules/.bin/bun", PEERS / "bun.js", port, redis_port],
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

    @staticmethod
    def _redis_command(port: int) -> list[object]:
        return ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]

    def _start(self, name: str, core: int, port: int, command: list[object]) -> Server:
        log = self.enter_context((OUTPUT / f"{name}.log").open("w"))
        process = self.enter_context(pinned(core, command, self.folder, log))
        await_port(port)
        return Server(process, port)
