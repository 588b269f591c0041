"""Writes a Redis's keys as the plain commands that would make them, for `redis-cli --pipe`."""

from pathlib import Path
from typing import Any

from redis import Redis

# Without a key it does a page of SCAN, and names the keys that are too large for one command. With one, a page of that.
PAGE = r"""
local cursor, large_key, out, large = ARGV[1], ARGV[2], {}, {}
local function emit(verb, key, words, swaps)
  out[#out + 1] = '*' .. #words + 2 .. '\r\n$' .. #verb .. '\r\n' .. verb .. '\r\n$' .. #key .. '\r\n' .. key .. '\r\n'
  for index = 1, #words do
    local word = words[swaps and index + 2 * (index % 2) - 1 or index]
    out[#out + 1] = '$' .. #word .. '\r\n' .. word .. '\r\n'
  end
end
local function members(key, kind, from)
  local page = redis.call(kind == 'hash' and 'HSCAN' or 'ZSCAN', key, from, 'COUNT', 500)
  if page[2][1] then emit(kind == 'hash' and 'HSET' or 'ZADD', key, page[2], kind == 'zset') end
  return page[1]
end
if large_key then
  return { members(large_key, redis.call('TYPE', large_key).ok, cursor), table.concat(out), large }
end
local page = redis.call('SCAN', cursor, 'COUNT', 1000)
for _, key in ipairs(page[2]) do
  local kind, ttl = redis.call('TYPE', key).ok, redis.call('PTTL', key)
  if kind == 'string' then
    emit('SET', key, { redis.call('GET', key) })
  elseif kind == 'hash' or kind == 'zset' then
    local rest = members(key, kind, '0')
    large[#large + 1] = rest ~= '0' and { key, rest } or nil
  end
  if ttl > 0 then emit('PEXPIRE', key, { string.format('%d', ttl) }) end
end
return { page[1], table.concat(out), large }
"""


def write_commands(port: int, file: Path) -> None:
    """Strings, Hashes and ZSets, each with one command for up to about 500 members, and one for its TTL."""
    with Redis(port=port) as redis, file.open("wb") as output:
        page: Any = redis.register_script(PAGE)
        scans: list[list[bytes]] = [[b"0"]]
        while scans:
            cursor, *key = scans.pop()
            cursor, commands, large = page(args=[cursor, *key])
            output.write(commands)
            scans += [[cursor, *key]] if cursor != b"0" else []
            scans += ([rest, large_key] for large_key, rest in large)
