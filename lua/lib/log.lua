-- A log is two keys:
--   <log>:log   Stream; an entry's id is `<seq>-<microseconds>`, `p` the microseconds of the one before, `b` its body
--   <log>:head  the last id, or `0-<microseconds>` before the first entry
-- The head outlives the entries, so that a quiet log keeps its place. It is rebuilt from the Stream if lost.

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

---@param ttl_ms string
---@return string
function Log.head_ttl(ttl_ms)
  return Clock.jitter(math.max(ttl_ms + 0, Log.MIN_HEAD_TTL_MS))
end

--- The head, kept for another while; or, with `create`, the head of a new log.
---@param log string
---@param create boolean
---@param ttl_ms string
---@return string|false
function Log.open(log, create, ttl_ms)
  -- Renewing only after half the time spares the replicas a write for every look.
  if redis.call('PTTL', log .. ':head') > Log.head_ttl(ttl_ms) / 2 then
    return Log.head(log)
  end
  local head = Log.head(log) or create and '0-' .. Log.stamp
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
  return { log = log, stream = log .. ':log', head = head, seq = seq + 0, stamp = stamp, records = {} }
end

---@param writer table
---@param body string which holds no line break
---@param length string how many entries to keep at least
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
  writer.records[#writer.records + 1] = id .. ' ' .. previous .. ' ' .. body
  return id
end

--- Stores the head, renews the keys and publishes a line for each entry: once for any number of appends.
---@param writer table
---@param ttl_ms string
---@param head_ttl_ms string
function Log.seal(writer, ttl_ms, head_ttl_ms)
  if #writer.records > 0 then
    redis.call('SET', writer.log .. ':head', writer.head, 'PX', head_ttl_ms)
    redis.call('PEXPIRE', writer.stream, ttl_ms)
    redis.call('SPUBLISH', writer.log, table.concat(writer.records, '\n'))
  end
end

--- Entries from `from` on, as they were published, until there are `count` or they pass `bytes`.
---@param log string
---@param verb 'XRANGE'|'XREVRANGE'
---@param from string
---@param count number
---@param bytes number
---@return string[] records
---@return boolean more
function Log.scan(log, verb, from, count, bytes)
  local records, to = {}, verb == 'XRANGE' and '+' or '-'
  repeat
    local asked = math.min(Log.CHUNK, count - #records + 1)
    local entries = redis.call(verb, log .. ':log', from, to, 'COUNT', asked)
    for _, entry in ipairs(entries) do
      if #records == count or bytes < 0 then
        return records, true
      end
      local id, fields = entry[1], entry[2]
      records[#records + 1] = id .. ' ' .. fields[2] .. ' ' .. fields[4]
      bytes = bytes - #fields[4]
      from = '(' .. id
    end
  until #entries < asked
  return records, false
end
