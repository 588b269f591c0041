"""Child processes that are pinned to a core and end with their block."""

import contextlib
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO

FIRST_CORE, SECOND_CORE = sorted(os.sched_getaffinity(0))[:2]

Process = subprocess.Popen[str]


@contextlib.contextmanager
def pinned(core: int, command: Sequence[object], folder: Path, log: IO[str] | None = None) -> Iterator[Process]:
    """Without a log, the caller talks to the process through pipes."""
    words = ["taskset", "-c", str(core), *map(str, command)]
    output = log or subprocess.PIPE
    with subprocess.Popen(
        words, cwd=folder, stdin=subprocess.PIPE, stdout=output, stderr=log, start_new_session=True, text=True
    ) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def await_port(port: int) -> None:
    for _ in range(400):
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.05)
    raise TimeoutError(f"nothing listens on port {port}")


def await_true(what: str, condition: Callable[[], bool], seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting until {what}")
        time.sleep(0.05)


def memory_kib(pid: int) -> int:
    """The private resident memory of a process and its children."""
    own = Path(f"/proc/{pid}/status").read_text().partition("RssAnon:")[2].split()[0]
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return int(own) + sum(memory_kib(int(child)) for child in children)


def cpu_seconds(pid: int) -> float:
    """The time that a process's threads have spent on a core, in the kernel too."""
    return sum(int(stat.read_text().split()[0]) for stat in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9
