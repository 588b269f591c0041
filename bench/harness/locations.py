"""Where lobbyd stores a location, as src/protocol/location and src/features/nearby/index.rs work it out."""

import functools
import math
from typing import NamedTuple

EARTH_RADIUS = 6_371_008.8
CELL_ROWS, AREA_ROWS = 20_000, 400
MAP_AREA_SIDE, STEPS = 4096, 1 << 26


class Stored(NamedTuple):
    x: float
    y: float
    area: str
    cell: str
    code: int


class Globe:
    """Around 45° N, 10° E, which is far from where an area's geo index has turned coordinates."""

    name, map, metres_per_unit = "globe", "@", 1

    def point(self, east: float, north: float) -> tuple[float, float]:
        """Takes metres from the middle. The projection keeps areas, and so the density."""
        latitude = math.radians(45) + north / EARTH_RADIUS
        return 10 + math.degrees(east / EARTH_RADIUS / math.cos(latitude)), math.degrees(latitude)

    def location(self, x: float, y: float) -> dict[str, object]:
        return {"lat": y, "lon": x}

    def stored(self, x: float, y: float) -> Stored:
        return centre_of(*square_at(CELL_ROWS, x, y))

    def distance(self, one: Stored, other: Stored) -> float:
        north, east = math.radians(other.y - one.y), math.radians(other.x - one.x)
        narrowing = math.cos(math.radians(one.y)) * math.cos(math.radians(other.y))
        return 2 * EARTH_RADIUS * math.asin(math.sqrt(math.sin(north / 2) ** 2 + narrowing * math.sin(east / 2) ** 2))


class Map:
    name, map, metres_per_unit = "map", "bench", 10

    def point(self, east: float, north: float) -> tuple[float, float]:
        """The middle is inside an area, so that a crowd there shares one key."""
        return 1000 + east / self.metres_per_unit, 1000 + north / self.metres_per_unit

    def location(self, x: float, y: float) -> dict[str, object]:
        return {"map": self.map, "x": x, "y": y}

    def stored(self, x: float, y: float) -> Stored:
        (column, across), (row, up) = (divmod(math.floor(each / MAP_AREA_SIDE * STEPS), STEPS) for each in (x, y))
        # Reading binary digits in base 4 spreads them over every other bit.
        code = int(f"{across:b}", 4) + 2 * int(f"{up:b}", 4)
        return Stored(x, y, name := f"{row}:{column}", name, code)

    def distance(self, one: Stored, other: Stored) -> float:
        return math.hypot(other.x - one.x, other.y - one.y)


Surface = Globe | Map


@functools.cache
def columns_in(rows: int, row: int) -> int:
    return round(2 * rows * math.cos(math.radians((row + 0.5) * 180 / rows - 90)))


def square_at(rows: int, longitude: float, latitude: float) -> tuple[int, int]:
    row = int((latitude + 90) / 180 * rows)
    return row, int((longitude + 180) / 360 * columns_in(rows, row))


@functools.cache
def centre_of(row: int, column: int) -> Stored:
    x = round((column + 0.5) * 360 / columns_in(CELL_ROWS, row) - 180, 4)
    y = round((row + 0.5) * 180 / CELL_ROWS - 90, 4)
    area_row, area_column = square_at(AREA_ROWS, x, y)
    return Stored(x, y, f"{area_row}:{area_column}", f"{row}:{column}", 0)
