-- A bucket's events for the webhook, from the script that makes the change until they are delivered.
-- An event's id is `<microseconds>-<number> <type> <room>`, so ids sort by age. backlog.lua takes events out.
--   <bucket>:events:bodies         Hash: id -> the event
--   <bucket>:events:due:<type>     ZSet: id -> when any node may next attempt it. New events, at 0, go before retries.
--   <bucket>:events:attempts       Hash: id -> how many have begun
--   <bucket>:events:latest:<room>  the room's latest event, until its first attempt has ended
--   <bucket>:events:after:<id>     the event that waits for this one's first attempt
--   <bucket>:events                Stream of {room, event}, where version 0.1.0 queued them
-- include: lib/clock

local Queue = {
  TYPES = {
    'room.created', 'room.starting', 'room.started', 'room.joined', 'room.finished', 'room.ended', 'queue.penalized',
  },
  -- To keep a room's events in order, each waits for the first attempt at the one before. The waits are bounded, so
  -- that a type that hangs holds up no other. This is the longest wait once that attempt has begun.
  ANSWER_WAIT_MS = 200,
  -- The longest wait in all: for a `room.starting` or a result, and for any other event.
  URGENT_WAIT_MS = 1000,
  WAIT_MS = 5000,
  stream = KEYS[1] .. ':events',
  bodies = KEYS[1] .. ':events:bodies',
  attempts = KEYS[1] .. ':events:attempts',
  added = 0,
}

---@param name 'due'|'latest'|'after'
---@param subject string
---@return string
function Queue.key(name, subject)
  return Queue.stream .. ':' .. name .. ':' .. subject
end

---@param room string
---@param event string
---@param kind string? the event's type, if the caller has it at hand
function Queue.add(room, event, kind)
  kind, Queue.added = kind or cjson.decode(event).type, Queue.added + 1
  local id, due = string.format('%d-%04d %s %s', Clock.us, Queue.added, kind, room), 0
  local before = redis.call('SET', Queue.key('latest', room), id, 'PX', Queue.WAIT_MS, 'GET')
  if before then
    local wait_ms = (kind == 'room.starting' or kind == 'room.finished') and Queue.URGENT_WAIT_MS or Queue.WAIT_MS
    due = Clock.ms + (redis.call('HEXISTS', Queue.attempts, before) == 1 and Queue.ANSWER_WAIT_MS or wait_ms)
    redis.call('SET', Queue.key('after', before), id, 'PX', wait_ms)
  end
  redis.call('HSET', Queue.bodies, id, event)
  redis.call('ZADD', Queue.key('due', kind), due, id)
end

---@return boolean
function Queue.has_events()
  return redis.call('EXISTS', Queue.bodies, Queue.stream) > 0
end
