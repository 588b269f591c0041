-- Changes the bodies of a log's entries. Redis cannot edit a Stream's entries, so the Stream is copied under the same
-- ids, a part in each call, and the copy then takes its place.
--   <log>:rewrite   the copy so far
--   <log>:rewriter  the user whose erasure is making the copy. Two copies at once would undo each other's changes.
-- include: lib/clock, lib/log, lib/log_read, lib/request

---@class Request
---@field user string who is being erased
---@field after? string where the call before stopped

local Rewrite = { ENTRIES = 200, BYTES = 131072, CHUNK = 20, LEASE_MS = 5000 }

---@param stream string
---@param after string?
---@return table[] entries
---@return boolean more
function Rewrite.read(stream, after)
  local entries, bytes = {}, 0
  while #entries < Rewrite.ENTRIES and bytes < Rewrite.BYTES do
    local chunk = redis.call('XRANGE', stream, after and '(' .. after or '-', '+', 'COUNT', Rewrite.CHUNK)
    for _, entry in ipairs(chunk) do
      entries[#entries + 1], bytes, after = entry, bytes + #entry[2][4], entry[1]
    end
    if #chunk < Rewrite.CHUNK then
      return entries, false
    end
  end
  return entries, true
end

--- Puts the finished copy in the Stream's place, without what has been trimmed meanwhile.
---@param stream string
---@param copy string
function Rewrite.swap(stream, copy)
  local oldest, ttl_ms = redis.call('XRANGE', stream, '-', '+', 'COUNT', 1)[1], redis.call('PTTL', stream)
  if not oldest then
    redis.call('UNLINK', copy)
    return
  end
  redis.call('XTRIM', copy, 'MINID', oldest[1])
  redis.call('UNLINK', stream)
  redis.call('RENAME', copy, stream)
  if ttl_ms < 0 then
    redis.call('PERSIST', stream)
  else
    redis.call('PEXPIRE', stream, Clock.digits(ttl_ms))
  end
end

--- One step. The first steps only search, and the copy begins once an entry is found that would change.
--- Answers `done`, or else the next call's `after`, with `wait` if another erasure is copying this log.
---@param log string
---@param change fun(id: string, body: string): string
---@return table
function Rewrite.step(log, change)
  local stream, copy, lease = log .. ':log', log .. ':rewrite', log .. ':rewriter'
  local rewriter = redis.call('GET', lease)
  if rewriter and rewriter ~= Request.user then
    return Reply.ok({ after = Request.after, wait = true })
  elseif not rewriter then
    local entries, more = Rewrite.read(stream, Request.after)
    local changes = false
    for _, entry in ipairs(entries) do
      changes = changes or change(entry[1], entry[2][4]) ~= entry[2][4]
    end
    if not changes then
      return Reply.ok({ done = not more, after = more and entries[#entries][1] or nil })
    end
  end

  local last = rewriter and redis.call('XREVRANGE', copy, '+', '-', 'COUNT', 1)[1]
  if not last or not Log.entry(log, last[1]) then
    -- Any copy was abandoned by a node that failed, or has only entries that have been trimmed since.
    redis.call('UNLINK', copy)
    last = nil
  end
  local entries, more = Rewrite.read(stream, last and last[1])
  for _, entry in ipairs(entries) do
    redis.call('XADD', copy, entry[1], 'p', entry[2][2], 'b', change(entry[1], entry[2][4]))
  end
  if more then
    redis.call('SET', lease, Request.user, 'PX', Rewrite.LEASE_MS)
    redis.call('PEXPIRE', copy, Rewrite.LEASE_MS)
  else
    Rewrite.swap(stream, copy)
    redis.call('DEL', lease)
  end
  return Reply.ok({ done = not more, after = Request.after })
end
