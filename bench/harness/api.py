"""A node as a backend and as a single player use it. Workloads make their data this way, so it suits any build."""

import contextlib
import itertools
import json
import time
from collections.abc import Iterable
from http import HTTPStatus
from http.client import HTTPConnection
from typing import Any

import jwt
from websockets.sync.client import connect

from .builds import SETTINGS
from .processes import await_true

API_KEY, JWT_SECRET = str(SETTINGS["api__key"]), str(SETTINGS["auth__jwt_secret"])
AT_ONCE = 16
HOUR_MS = 3_600_000


def token(user: str, **claims: object) -> str:
    return jwt.encode({"sub": user, "name": user, "exp": int(time.time()) + 3600, **claims}, JWT_SECRET)


def compact(fields: object) -> str:
    """As one word of an order."""
    return json.dumps(fields, separators=(",", ":"))


class Api:
    def __init__(self, port: int) -> None:
        self.port = port

    def await_ready(self) -> None:
        def is_ready() -> bool:
            with contextlib.closing(HTTPConnection("127.0.0.1", self.port)) as connection:
                connection.request("GET", "/readyz")
                return connection.getresponse().status == HTTPStatus.OK

        await_true("the node is ready", is_ready, 20)

    def call_each(self, method: str, calls: Iterable[tuple[str, object]]) -> Any:
        """Takes paths and bodies, and returns the last answer."""
        connections = [HTTPConnection("127.0.0.1", self.port, timeout=60) for _ in range(AT_ONCE)]
        remaining, answer = iter(calls), b"null"
        while batch := list(zip(connections, itertools.islice(remaining, AT_ONCE), strict=False)):
            for connection, (path, body) in batch:
                data = None if body is None else compact(body).encode()
                connection.request(method, f"/api/v1{path}", data, {"Authorization": f"Bearer {API_KEY}"})
            for connection, (path, _) in batch:
                response = connection.getresponse()
                answer = response.read()
                if response.status != HTTPStatus.OK:
                    raise RuntimeError(f"{method} {path}: {answer!r}")
        for connection in connections:
            connection.close()
        return json.loads(answer)

    def add_rooms(self, count: int, bucket: str = "bench", capacity: int = 8, ttl_ms: int = HOUR_MS) -> Any:
        room = {"bucket": bucket, "name": "A server", "capacity": capacity, "ttl_ms": ttl_ms}
        return self.call_each("POST", itertools.repeat(("/rooms", room), count))


class Player(contextlib.ExitStack):
    def __init__(self, url: str, user: str) -> None:
        super().__init__()
        self.socket = self.enter_context(connect(url, proxy=None, compression=None, max_queue=None))
        self.call("hello", token=token(user))

    def call(self, op: str, **fields: object) -> Any:
        """Passes over the events that come before the reply."""
        self.socket.send(compact({"id": 1, "op": op, **fields}))
        while "ev" in (reply := json.loads(self.socket.recv(60))):
            pass
        if "ok" not in reply:
            raise RuntimeError(f"{op}: {reply}")
        return reply["ok"]

    def await_events(self, name: str, count: int) -> None:
        while count:
            count -= json.loads(self.socket.recv(60)).get("ev") == name
