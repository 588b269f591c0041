"""A fresh PostgreSQL with its default settings, on the generators' core."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from .builds import OUTPUT
from .processes import SECOND_CORE, await_true, cpu_seconds, free_port, pinned

# PostgreSQL refuses to run as root.
NOBODY = 65_534


def program(name: str) -> Path:
    """Debian keeps the server's programs off the PATH, in a folder for each version."""
    if initdb := shutil.which("initdb"):
        return Path(initdb).resolve().parent / name
    return max(Path("/usr/lib/postgresql").iterdir(), key=lambda version: float(version.name)) / "bin" / name


class Postgres(contextlib.ExitStack):
    def __init__(self) -> None:
        super().__init__()
        folder, port = Path(self.enter_context(tempfile.TemporaryDirectory())), free_port()
        self.url = f"postgres://postgres@127.0.0.1:{port}/postgres"
        as_owner = []
        if os.getuid() == 0:
            os.chown(folder, NOBODY, NOBODY)
            as_owner = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        log = self.enter_context((OUTPUT / "postgres.log").open("a"))
        options = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync", "data"]
        subprocess.run([*as_owner, program("initdb"), *options], cwd=folder, stdout=log, check=True)
        command = [*as_owner, program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", ""]
        self.process = self.enter_context(pinned(SECOND_CORE, command, folder, log))
        self.callback(self._quit)
        is_ready = [str(program("pg_isready")), "--quiet", "--dbname", self.url]
        await_true("PostgreSQL is ready", lambda: subprocess.run(is_ready).returncode == 0, 20)

    def run(self, statements: str) -> str:
        words = [str(program("psql")), "--no-psqlrc", "-qtA", "--set=ON_ERROR_STOP=1", self.url]
        return subprocess.run(words, input=statements, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()

    def cpu_seconds(self) -> float:
        """Of all its processes, those that have ended included."""
        pid = self.process.pid
        ended_ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[13:15]
        seconds = cpu_seconds(pid) + sum(map(int, ended_ticks)) / os.sysconf("SC_CLK_TCK")
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            with contextlib.suppress(OSError):
                seconds += cpu_seconds(int(child))
        return seconds

    def _quit(self) -> None:
        """A server that is killed leaves its shared memory and its connections' processes behind."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait(20)
