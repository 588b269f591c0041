-- A log, such as a chat channel, an inbox or the moderators' log:
--   <log>:log       Stream. An entry's id is `<seq>-<microseconds>`. Its field `p` has the microseconds of the entry
--                   before it, by which a reader checks that nothing is missing. Its field `b` is the body.
--   <log>:head      the last id, or `0-<microseconds>` before the first entry
--   <log>:redacted  ZSet: a deleted message's id -> its seq; an erased author's id, as JSON -> the last seq to hide
-- The head outlives the entries, so that a quiet log goes on with the next seq. If lost, it is read from the Stream.
-- Entries are published and returned as records: `<id> <p> <body>`.
-- include: lib/clock

local Log = { stamp = Clock.digits(Clock.us), MIN_HEAD_TTL_MS = 3600000, CHUNK = 20, TRIM_EVERY = 20 }

---@param log string
---@return string|false
function Log.head(log)
  local head = redis.call('GET', log .. ':head')
  if head then
    return head
  end
  local last = redis.call('XREVRANGE', log .. ':log', '+', '-', 'COUNT', 1)[1]
  return last and last[1] or false
end

---@param cursor string
---@return number
function Log.seq(cursor)
  return string.match(cursor, '^%d+') + 0
end

--- The position before the oldest entry.
---@param log string
---@param oldest table? that entry, if it has been read
---@return string
function Log.start(log, oldest)
  oldest = oldest or redis.call('XRANGE', log .. ':log', '-', '+', 'COUNT', 1)[1]
  return oldest and string.format('%d-%s', Log.seq(oldest[1]) - 1, oldest[2][2]) or Log.head(log) or '0-0'
end

--- Drops the entries up to `seq`. An empty Stream goes too: it would refuse the ids that follow a lost head.
---@param log string
---@param seq number
function Log.trim(log, seq)
  redis.call('XTRIM', log .. ':log', 'MINID', Clock.digits(seq + 1))
  if redis.call('XLEN', log .. ':log') == 0 then
    redis.call('DEL', log .. ':log')
  end
end

--- Drops the entries that are too old. The Stream is ordered by seq, so it takes a binary search to find them by time.
---@param log string
---@param max_age_ms string|number
---@return table? oldest the oldest entry, if none had to go
function Log.drop_older(log, max_age_ms)
  ---@param from string
  local function is_old(from)
    local entry = redis.call('XRANGE', log .. ':log', from, '+', 'COUNT', 1)[1]
    return entry and string.match(entry[1], '%d+$') + max_age_ms * 1000 < Clock.us, entry
  end
  local old, oldest = is_old('-')
  if not old then
    return oldest
  end
  local low, high = Log.seq(oldest[1]), Log.seq(Log.head(log) --[[@as string]])
  while low < high do
    local middle = math.ceil((low + high) / 2)
    if is_old(Clock.digits(middle)) then
      low = middle
    else
      high = middle - 1
    end
  end
  Log.trim(log, low)
end

--- <log>:redacted must outlive the entries that it hides. To save a command, a send renews it only at every
--- TRIM_EVERY-th entry, so its TTL covers that many renewals of the Stream's own.
---@param log string
---@param ttl_ms string|number
function Log.renew_redactions(log, ttl_ms)
  redis.call('PEXPIRE', log .. ':redacted', Clock.digits(ttl_ms * (Log.TRIM_EVERY + 3)))
end

---@param ttl_ms string|number
---@return string
function Log.head_ttl(ttl_ms)
  return Clock.jitter(math.max(ttl_ms + 0, Log.MIN_HEAD_TTL_MS))
end

--- The head of a new log. The redactions of an expired log of the same name go, or they would hide the new messages.
---@param log string
---@return string
function Log.begin(log)
  redis.call('DEL', log .. ':redacted')
  return '0-' .. Log.stamp
end

--- The head, with its TTL renewed. With `create`, a log that does not exist is begun.
---@param log string
---@param create boolean
---@param ttl_ms string|number
---@return string|false
function Log.open(log, create, ttl_ms)
  -- Renewing only after half the time spares the replicas a write for every poll.
  if redis.call('PTTL', log .. ':head') > Log.head_ttl(ttl_ms) / 2 then
    return Log.head(log)
  end
  local head = Log.head(log) or create and Log.begin(log)
  if head then
    redis.call('SET', log .. ':head', head, 'PX', Log.head_ttl(ttl_ms))
  end
  return head
end

--- A log to append to, after `head`. The caller must end with `Log.seal`.
---@param log string
---@param head string
---@return table
function Log.writer(log, head)
  local seq, stamp = string.match(head, '^(%d+)-(%d+)$')
  return { log = log, stream = log .. ':log', head = head, seq = seq + 0, stamp = stamp, parts = {} }
end

---@param writer table
---@param body string which holds no line break
---@param length string|number how many entries to keep at least
---@return string id
function Log.append(writer, body, length)
  local seq, previous = writer.seq + 1, writer.stamp
  local id = string.format('%d-%s', seq, Log.stamp)
  if seq % Log.TRIM_EVERY == 0 then
    redis.call('XADD', writer.stream, 'MAXLEN', length, id, 'p', previous, 'b', body)
  else
    redis.call('XADD', writer.stream, id, 'p', previous, 'b', body)
  end
  writer.head, writer.seq, writer.stamp = id, seq, Log.stamp
  -- Lua hashes every string that it makes, so the body is not joined to anything before the publish.
  local parts, count = writer.parts, #writer.parts
  parts[count + 1], parts[count + 2] = (count > 0 and '\n' or '') .. id .. ' ' .. previous .. ' ', body
  return id
end

--- Stores the head, renews the keys and publishes a line for each entry: once for any number of appends.
---@param writer table
---@param ttl_ms string|number
---@param head_ttl_ms string
function Log.seal(writer, ttl_ms, head_ttl_ms)
  if #writer.parts > 0 then
    redis.call('SET', writer.log .. ':head', writer.head, 'PX', head_ttl_ms)
    redis.call('PEXPIRE', writer.stream, ttl_ms)
    redis.call('SPUBLISH', writer.log, table.concat(writer.parts))
  end
end
