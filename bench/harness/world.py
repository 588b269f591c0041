"""Players with locations: many who are written into Redis, and a few real ones whose searches are checked."""

import binascii
import itertools
import json
import math
import random
import time
from collections import defaultdict
from typing import Any

from .api import HOUR_MS, Player
from .locations import Stored, Surface
from .rig import Rig

RADIUS_METRES, LIMIT, SHARDS = 3000, 20, 64
# Snapping can bring two players nearer by up to 1.5 km. So all that a search finds are in the nine tiles around it.
TILE_METRES = RADIUS_METRES + 2000
PLAYERS_PER_CALL = 5000
# As lua/presence/arrive.lua, lua/nearby/set.lua and add.lua write them. A million logins would take too long.
FILL = """
local map, stamp, ends, lists_names = ARGV[1], ARGV[2], ARGV[3], ARGV[4] == '1'
for _, player in ipairs(cjson.decode(ARGV[5])) do
  local user, shard, x, y, area, cell, code = unpack(player)
  shard, area = 'lobbyd:{u:' .. shard .. '}', 'lobbyd:{n:users:' .. map .. ':' .. area .. '}'
  local record, entry = shard .. ':user:' .. user, table.concat({ stamp, map, x, y, user }, ' ')
  redis.call('ZADD', shard .. ':online', ends, user)
  redis.call('HSET', record, 'node:elsewhere', ends, 'seen', ends, 'name', user, 'location', entry)
  redis.call('PEXPIRE', record, 86400000)
  if lists_names then
    redis.call('HSET', shard .. ':names:of', user, user)
    redis.call('ZADD', shard .. ':names', 0, user .. '\\n' .. user)
  end
  redis.call('ZADD', area .. ':cell:' .. cell, code, entry)
  if map == '@' then
    redis.call('GEOADD', area .. ':cells', x, y, cell)
  end
end
"""

Tile = tuple[int, int]


class World:
    """A square of `side` metres, and a node on its Redis."""

    def __init__(self, rig: Rig, surface: Surface, side: float, core: int) -> None:
        self.rig, self.surface, self.side = rig, surface, side
        self.server = rig.serve("lobbyd", core, nearby__enabled="true")
        self.random = random.Random(1)
        self.tiles = defaultdict[Tile, dict[str, Stored]](dict)
        self.searchers = dict[str, Player]()
        self.searchers_tiles = dict[str, Tile]()

    def fill(self, count: int, lists_names: bool) -> None:
        """No search reads the index of names, but a sweep removes players from it."""
        now_ms = int(time.time() * 1000)
        # Old enough that the sweeper need not come back to an entry.
        terms = [self.surface.map, (now_ms - HOUR_MS) * 1000, now_ms + HOUR_MS, int(lists_names)]
        for first in range(0, count, PLAYERS_PER_CALL):
            rows = []
            for number in range(first, min(first + PLAYERS_PER_CALL, count)):
                user, (tile, point) = f"player-{number}", self._pick(self.side)
                self.tiles[tile][user] = stored = self.surface.stored(*point)
                rows.append([user, binascii.crc_hqx(user.encode(), 0) % SHARDS, *map(str, stored)])
            self.rig.redis.eval(FILL, 0, *map(str, terms), json.dumps(rows))

    def connect(self, count: int) -> None:
        for user in (f"searcher-{number}" for number in range(count)):
            self.searchers[user] = self.rig.enter_context(Player(self.server.url, user))

    def move_searchers(self, margin: float = 0) -> None:
        """To random spots that are at least `margin` metres from the edge."""
        for user, player in self.searchers.items():
            if user in self.searchers_tiles:
                del self.tiles[self.searchers_tiles[user]][user]
            tile, point = self._pick(self.side - 2 * margin)
            self.searchers_tiles[user], self.tiles[tile][user] = tile, self.surface.stored(*point)
            player.call("location.set", location=self.surface.location(*point))

    def search(self, user: str) -> Any:
        radius = RADIUS_METRES / self.surface.metres_per_unit
        return self.searchers[user].call("user.nearby", radius=radius, limit=LIMIT)["users"]

    def check(self, user: str, found: Any) -> None:
        """Against a plain scan. Of players who are equally near, any will do."""
        column, row = tile = self.searchers_tiles[user]
        origin, radius = self.tiles[tile][user], RADIUS_METRES / self.surface.metres_per_unit
        distances = {
            other: self.surface.distance(origin, stored)
            for around in itertools.product(range(column - 1, column + 2), range(row - 1, row + 2))
            for other, stored in self.tiles[around].items()
            if other != user
        }
        expected = sorted(distance for distance in distances.values() if distance <= radius)[:LIMIT]
        # On the globe, distances come in whole metres.
        tolerance = 0.51 if self.surface.map == "@" else 1e-6
        is_right = len({each["id"] for each in found}) == len(found) == len(expected) > 0 and all(
            abs(each["distance"] - distance) <= tolerance
            and math.isclose(distances.get(each["id"], math.inf), distance, abs_tol=1e-6)
            for each, distance in zip(found, expected, strict=True)
        )
        if not is_right:
            raise RuntimeError(f"{user} at {origin} found {found}, but the nearest are at {expected}")

    def _pick(self, side: float) -> tuple[Tile, tuple[float, float]]:
        east, north = (self.random.random() - 0.5) * side, (self.random.random() - 0.5) * side
        return (int(east // TILE_METRES), int(north // TILE_METRES)), self.surface.point(east, north)
