"""A rank lookup through lobbyd's API, on a small board and a large one. Its argument is the lobbyd to run."""

import json
import os
import random
import statistics
import sys
import time
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from .api import API_KEY
from .builds import OUTPUT
from .processes import SECOND_CORE
from .rig import Rig

SIZES = {"small": 10_000, "large": 1_000_000}
ROUNDS, LOOKUPS = 10, 500
# As lua/boards/lib/board.lua lays entries out. A million submissions would take minutes.
FILL = """
for index = tonumber(ARGV[1]), tonumber(ARGV[2]) do
  local user, stamp = 'user-' .. index, string.format('%016d', 8e15 - index)
  redis.call('HSET', KEYS[1] .. ':entries', user, cjson.encode({ stamp, 'Player ' .. index, '' }))
  redis.call('ZADD', KEYS[1] .. ':rank', index * 7919 % 100003, stamp .. user)
end
"""


def fill(rig: Rig, board: str, size: int) -> float:
    """Returns Redis's bytes per entry."""
    before: Any = rig.redis.info("memory")
    for first in range(0, size, 10_000):
        rig.redis.eval(FILL, 1, f"lobbyd:{{l:{board}}}:p:first", first, first + 9999)
    after: Any = rig.redis.info("memory")
    return float(after["used_memory"] - before["used_memory"]) / size


def look_up(api: HTTPConnection, board: str, size: int) -> float:
    """Returns the microseconds from the request to its answer."""
    user, began = f"user-{random.randrange(size)}", time.perf_counter()
    api.request("GET", f"/api/v1/boards/{board}/scores/{user}", headers={"Authorization": f"Bearer {API_KEY}"})
    body = api.getresponse().read()
    took = time.perf_counter() - began
    answer = json.loads(body)
    if answer.get("total") != size or answer["entries"][0]["user"] != user:
        raise RuntimeError(f"a wrong answer for {user}: {answer}")
    return took * 1e6


def main() -> None:
    program = Path(sys.argv[1]).resolve()
    os.sched_setaffinity(0, {SECOND_CORE})
    OUTPUT.mkdir(parents=True, exist_ok=True)
    trips: dict[str, list[float]] = {board: [] for board in SIZES}
    scripts: dict[str, list[float]] = {board: [] for board in SIZES}
    with Rig(program) as rig:
        memory = {board: fill(rig, board, size) for board, size in SIZES.items()}
        server = rig.serve("lobbyd", boards__small__keep="best", boards__large__keep="best")
        api = HTTPConnection("127.0.0.1", server.port)
        rig.redis.config_set("slowlog-log-slower-than", 0)
        rig.redis.config_set("slowlog-max-len", 100 * LOOKUPS)
        # The boards take turns, so that the machine's moods strike both.
        for board, size in ROUNDS * list(SIZES.items()):
            rig.redis.slowlog_reset()
            trips[board] += (look_up(api, board, size) for _ in range(LOOKUPS))
            calls: Any = rig.redis.slowlog_get(100 * LOOKUPS)
            scripts[board] += (call["duration"] for call in calls if "around" in str(call["command"]))
    for figure, times in [("through lobbyd", trips), ("in Redis's script", scripts)]:
        small, large = (statistics.median(times[board]) for board in SIZES)
        print(f"median µs {figure}: {small:.0f} with 10,000 entries, {large:.0f} with 1,000,000: {large / small:.2f} ×")
    print(f"{memory['large']:.0f} bytes of Redis for each entry")


main()
