-- Takes events out of a bucket's queue (lua/webhooks/lib/queue.lua), and keeps it within its bound.
-- include: jobs/lib/retrying, webhooks/lib/queue

local Backlog = { RESULT = 'room.finished', PER_CALL = 50 }

---@param id string
---@return string kind, string room
function Backlog.parse(id)
  return id:match('^%S+ (%S+) (.*)')
end

--- Makes the room's next event, if it waits for this one, due no later than `time`.
---@param id string
---@param time number
---@return boolean whether there is one
function Backlog.release_next(id, time)
  local waiting = redis.call('GET', Queue.key('after', id))
  if not waiting or redis.call('HEXISTS', Queue.attempts, waiting) == 1 then
    return false
  end
  redis.call('ZADD', Queue.key('due', (Backlog.parse(waiting))), 'XX', 'LT', time, waiting)
  return true
end

--- Makes the room's next event due, and lets later events go without waiting for this one.
---@param id string
---@return boolean whether one was waiting
function Backlog.end_first_attempt(id)
  local _, room = Backlog.parse(id)
  local released = Backlog.release_next(id, 0)
  redis.call('DEL', Queue.key('after', id))
  if redis.call('GET', Queue.key('latest', room)) == id then
    redis.call('DEL', Queue.key('latest', room))
  end
  return released
end

---@param id string
function Backlog.remove(id)
  local kind = Backlog.parse(id)
  redis.call('HDEL', Queue.bodies, id)
  redis.call('HDEL', Queue.attempts, id)
  redis.call('ZREM', Queue.key('due', kind), id)
  Retrying.remove(kind, id)
end

--- Moves some of the events that a node of version 0.1.0 queued in its Stream.
---@return boolean whether more are left
function Backlog.move_from_stream()
  if redis.call('EXISTS', Queue.stream) == 0 then
    return false
  end
  local entries = redis.call('XRANGE', Queue.stream, '-', '+', 'COUNT', Backlog.PER_CALL)
  for _, entry in ipairs(entries) do
    Queue.add(entry[2][2], entry[2][4])
    redis.call('XDEL', Queue.stream, entry[1])
  end
  if #entries < Backlog.PER_CALL then
    redis.call('UNLINK', Queue.stream, Queue.stream .. ':due', Queue.stream .. ':dropped')
  end
  return #entries == Backlog.PER_CALL
end

--- Schedules again some of the events whose schedule was lost.
function Backlog.restore()
  local unscheduled = redis.call('HLEN', Queue.bodies)
  for _, kind in ipairs(unscheduled > 0 and Queue.TYPES or {}) do
    unscheduled = unscheduled - redis.call('ZCARD', Queue.key('due', kind))
  end
  for _, id in ipairs(unscheduled > 0 and redis.call('HRANDFIELD', Queue.bodies, Backlog.PER_CALL) or {}) do
    redis.call('ZADD', Queue.key('due', (Backlog.parse(id))), 'NX', 0, id)
  end
end

--- Drops routine events beyond `most`: the oldest of the type that has the most, so a flood spares other types.
---@param most number
---@return number dropped
function Backlog.trim(most)
  if redis.call('HLEN', Queue.bodies) <= most then
    return 0
  end
  local counts, excess = {}, -most
  for _, kind in ipairs(Queue.TYPES) do
    counts[kind] = kind == Backlog.RESULT and 0 or redis.call('ZCARD', Queue.key('due', kind))
    excess = excess + counts[kind]
  end
  local dropped = math.max(math.min(excess, Backlog.PER_CALL), 0)
  for _ = 1, dropped do
    local longest = Backlog.RESULT
    for _, kind in ipairs(Queue.TYPES) do
      longest = counts[kind] > counts[longest] and kind or longest
    end
    local id = redis.call('ZRANGE', Retrying.key(longest, 'made'), 0, 0)[1]
      or redis.call('ZRANGE', Queue.key('due', longest), 0, 0)[1]
    Backlog.end_first_attempt(id)
    Backlog.remove(id)
    counts[longest] = counts[longest] - 1
  end
  return dropped
end
