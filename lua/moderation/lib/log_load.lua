-- Loads entries from the database into the moderators' log (lua/lib/log.lua).
-- A Stream takes an entry only at its end. One that belongs further back, as after an erasure, waits until the load
-- has read all of them, and lua/moderation/merge_log.lua then copies the Stream with them in their places.
--   <log>:missed  ZSet: `<id> <p> <body>` -> its seq
--   <log>:merged  the copy so far
-- include: lib/clock, lib/log

local LogLoad = {}

---@param log string
---@param seq string
function LogLoad.remove(log, seq)
  local stream = log .. ':log'
  local entry = redis.call('XRANGE', stream, seq, seq)[1]
  if entry and redis.call('XLEN', stream) == 1 then
    redis.call('DEL', stream)
  elseif entry then
    redis.call('XDEL', stream, entry[1])
  end
  redis.call('ZREMRANGEBYSCORE', log .. ':missed', seq, seq)
end

---@param log string
---@param seq string
---@param stamp string
---@param previous string
---@param body string
function LogLoad.add(log, seq, stamp, previous, body)
  local id = seq .. '-' .. stamp
  if type(redis.pcall('XADD', log .. ':log', id, 'p', previous, 'b', body)) == 'table' then
    redis.call('ZADD', log .. ':missed', seq, id .. ' ' .. previous .. ' ' .. body)
  end
end

--- Call it after any number of removals and additions.
---@param log string
---@param last string? the highest id that was added
---@param ttl_ms integer
function LogLoad.seal(log, last, ttl_ms)
  -- Any copy that is under way lacks these changes.
  redis.call('UNLINK', log .. ':merged', log .. ':rewrite', log .. ':rewriter')
  redis.call('PEXPIRE', log .. ':log', Clock.digits(ttl_ms))
  local head = Log.head(log)
  if last and (not head or Log.seq(head) <= Log.seq(last)) then
    redis.call('SET', log .. ':head', last, 'PX', Log.head_ttl(ttl_ms))
  end
end
