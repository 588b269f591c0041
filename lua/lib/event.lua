-- Events for the webhook, appended to <bucket>:events by the script that makes the change.

local Event = { stream = KEYS[1] .. ':events', emitted = false }

---@param kind string
---@param room table
---@param details table?
function Event.emit(kind, room, details)
  local backlog = Request.rules.webhook_backlog
  if not backlog then
    return
  end
  local event = details or {}
  event.type, event.time, event.room = kind, Clock.ms, Room.view(room)
  redis.call('XADD', Event.stream, '*', 'event', cjson.encode(event))
  redis.call('PERSIST', Event.stream)
  local dropped = redis.call('XTRIM', Event.stream, 'MAXLEN', backlog)
  if dropped > 0 then
    -- The node that next delivers from this bucket reports them.
    redis.call('INCRBY', Event.stream .. ':dropped', dropped)
  end
  Event.emitted = true
end

--- The answer of a script that read or changed `room`.
---@param room table?
---@return table
function Event.reply(room)
  return Reply.ok({ snapshot = room and Room.snapshot(room), events = Event.emitted, now = Clock.ms })
end
