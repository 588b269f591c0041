"""The room list."""

from .peak import highest_rate
from .rig import Figures, Rig

LIGHT_RATE = 10


def room_list(rig: Rig, name: str) -> Figures:
    load = rig.load("list", name, rig.serve(name).port, 2000, 1000)
    first_bytes = load.result()["first_bytes"]
    light = load.order("quiet-trial", LIGHT_RATE, 10)
    peak = highest_rate(load, 4800 if name == "lobbyd" else 12, limit_ms=1000, seconds=4)
    return {
        "changes/s": peak,
        "bytes per watcher at first": first_bytes,
        "bytes per watcher and change": light["bytes_per_change"],
    }
