"""What Redis needs for a million player cards, beside one Hash per player."""

import binascii
import itertools
import json
import random
import urllib.request
import uuid
from collections.abc import Callable, Iterator
from typing import Any

from .api import API_KEY
from .processes import SECOND_CORE
from .rig import Figures, Rig, Server

PLAYERS = 1_000_000
RANGES = {"level": (1, 99), "vip": (0, 15), "coins": (0, 1_000_000_000)}
PIPELINE = 2000

Card = dict[str, int]


def steam_id(number: int) -> str:
    return str(76_561_198_000_000_000 + number)


def uuid_id(number: int) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, str(number)))


def call_api(node: Server, user: str, body: object = None) -> Any:
    url, data = f"http://127.0.0.1:{node.port}/api/v1/users/{user}/card", json.dumps(body).encode() if body else None
    request = urllib.request.Request(url, data, {"Authorization": f"Bearer {API_KEY}"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return json.load(response)


def script_call(rig: Rig, node: Server, user: str, card: Card) -> Callable[[str, Card], list[object]]:
    """Watches the node store one card, and repeats that call of its script for others, without HTTP's cost."""
    redis: Any = rig.redis
    with redis.monitor() as monitor:
        call_api(node, user, {"set": card})
        commands = (str(seen["command"]) for seen in monitor.listen())
        _, digest, _, _, text = next(it for it in commands if it.startswith("EVALSHA") and '"changes"' in it).split()
    request = json.loads(text)

    def command(user: str, card: Card) -> list[object]:
        changes = [change | {"set": card[change["name"]]} for change in request["changes"]]
        shard = f"lobbyd:{{u:{binascii.crc_hqx(user.encode(), 0) % 64}}}"
        # The last argument is for `lua/lib/guard.lua`, which has nothing to check without a database.
        return ["EVALSHA", digest, 1, shard, json.dumps(request | {"user": user, "changes": changes}), ""]

    return command


def bytes_per_player(rig: Rig, commands: Iterator[list[object]]) -> float:
    redis: Any = rig.redis
    before, pipeline = redis.info("memory")["used_memory"], redis.pipeline(transaction=False)
    for command in commands:
        if len(pipeline.execute_command(*command)) == PIPELINE:
            pipeline.execute()
    pipeline.execute()
    return float(redis.info("memory")["used_memory"] - before) / PLAYERS


def memory(id_of: Callable[[int], str]) -> Callable[[Rig, str], Figures]:
    def players() -> Iterator[tuple[str, Card]]:
        dice = random.Random(1)
        for number in range(PLAYERS):
            yield id_of(number), {name: dice.randint(*ends) for name, ends in RANGES.items()}

    def measure(rig: Rig, _: str) -> Figures:
        fields: dict[str, Any] = {}
        for name, (least, most) in RANGES.items():
            fields |= {f"cards__{name}__min": least, f"cards__{name}__max": most}
        node = rig.serve("lobbyd", SECOND_CORE, **fields)
        store = script_call(rig, node, *next(players()))
        packed = bytes_per_player(rig, (store(user, card) for user, card in players()))
        for user, card in itertools.islice(players(), 0, None, 997):
            if call_api(node, user) != card:
                raise RuntimeError(f"the node does not read {user}'s card back")
        hsets = (["HSET", f"card:{user}", *itertools.chain(*card.items())] for user, card in players())
        hashes = bytes_per_player(rig, hsets)
        return {"bytes per card": packed, "bytes per Hash": hashes, "card ÷ Hash": packed / hashes}

    return measure
