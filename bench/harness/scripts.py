"""How long lobbyd's scripts hold Redis, from its slow log."""

import functools
import hashlib
import re
from pathlib import Path
from typing import Any

from .builds import ROOT
from .rig import Figures, Rig

LOG_LENGTH = 100_000
# A script that loses its core looks long. That seldom happens this often to the same script.
REPEATS = 5
NAMED = 3


def start_log(rig: Rig, longer_than_us: int) -> None:
    rig.redis.config_set("slowlog-log-slower-than", longer_than_us)
    rig.redis.config_set("slowlog-max-len", LOG_LENGTH)
    rig.redis.slowlog_reset()


def logged_us(rig: Rig, key: str = "") -> dict[str, list[int]]:
    """By digest, the calls whose first key has this text. Only lobbyd calls scripts by their digest."""
    redis: Any = rig.redis
    times: dict[str, list[int]] = {}
    for _, _, duration, words, *_ in redis.execute_command("SLOWLOG", "GET", LOG_LENGTH):
        if words[0] == "EVALSHA" and key in "".join(words[3:4]):
            times.setdefault(words[1], []).append(duration)
    return times


@functools.cache
def names(program: Path) -> dict[str, str]:
    """By digest. A program holds each script as a shebang, its includes, and then the text of its own file."""
    binary, found = program.read_bytes(), {}
    for file in ROOT.glob("lua/*/*.lua"):
        for text in re.finditer(re.escape(file.read_bytes()), binary):
            script = binary[binary.rfind(b"#!lua", 0, text.start()) : text.end()]
            found[hashlib.sha1(script).hexdigest()] = f"{file.parent.name}/{file.stem}"
    return found


def longest(rig: Rig) -> Figures:
    """For a log of what took over 1 ms. A shorter time is given as 1."""
    longest_ms, repeated_ms, over_5_ms = dict[str, float](), dict[str, float](), 0
    for digest, times in logged_us(rig).items():
        name, times = names(rig.lobbyd).get(digest, digest[:8]), sorted(times, reverse=True)
        longest_ms[name] = times[0] / 1000
        if len(times) >= REPEATS:
            repeated_ms[name] = times[REPEATS - 1] / 1000
        over_5_ms += sum(us > 5000 for us in times)
    figures: Figures = {"scripts": rig.redis_calls()["evalsha"], "scripts over 5 ms": over_5_ms}
    for title, by_name in (("longest script ms", longest_ms), (f"longest {REPEATS} times, ms", repeated_ms)):
        figures[title] = max(by_name.values(), default=1)
        figures |= {f"{title}: {name}": by_name[name] for name in sorted(by_name, key=by_name.__getitem__)[-NAMED:]}
    return figures
