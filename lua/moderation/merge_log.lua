-- One step of putting the entries that a load could not append in their places (lua/moderation/lib/log_load.lua).
-- Key: the moderators' log. Argument: ttl_ms. Result: 1 if there is more to do.
-- include: lib/log

local ENTRIES = 200

local log, ttl_ms = KEYS[1], ARGV[1]
local stream, missed, merged = log .. ':log', log .. ':missed', log .. ':merged'
if redis.call('EXISTS', missed) == 0 then
  return 0
end

local last = redis.call('XREVRANGE', merged, '+', '-', 'COUNT', 1)[1]
local from, entries, seqs = last and Log.seq(last[1]) + 1 or 0, {}, {}
for _, entry in ipairs(redis.call('XRANGE', stream, from, '+', 'COUNT', ENTRIES)) do
  entries[Log.seq(entry[1])] = { entry[1], entry[2][2], entry[2][4] }
end
for _, record in ipairs(redis.call('ZRANGEBYSCORE', missed, from, '+inf', 'LIMIT', 0, ENTRIES)) do
  entries[Log.seq(record)] = { string.match(record, '^(%S+) (%S+) (.*)') }
end
for seq in pairs(entries) do
  seqs[#seqs + 1] = seq
end
table.sort(seqs)
for index = 1, math.min(#seqs, ENTRIES) do
  local id, previous, body = unpack(entries[seqs[index]])
  redis.call('XADD', merged, id, 'p', previous, 'b', body)
end
if seqs[1] then
  return 1
end
redis.call('UNLINK', stream, missed)
redis.call('RENAME', merged, stream)
redis.call('PEXPIRE', stream, ttl_ms)
return 0
