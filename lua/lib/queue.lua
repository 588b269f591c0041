-- A bucket's events for the webhook, from the script that makes the change until the backend has taken them:
--   <bucket>:events            Stream of {room, event}, read through the consumer group `nodes`
--   <bucket>:events:due        ZSet: pending entry -> when any node may next attempt it
--   <bucket>:events:last:<id>  the latest entry of a room, until its first attempt has ended
--   <bucket>:events:next:<id>  the entry that waits for this one's first attempt
--   <bucket>:events:dropped    how many the bound has pushed out, until a node reports them

local Queue = { GROUP = 'nodes', stream = KEYS[1] .. ':events', due = KEYS[1] .. ':events:due' }

---@param room string
---@param event string
function Queue.add(room, event)
  redis.call('XADD', Queue.stream, '*', 'room', room, 'event', event)
  redis.call('PERSIST', Queue.stream)
  local dropped = redis.call('XTRIM', Queue.stream, 'MAXLEN', Request.rules.webhook_backlog)
  if dropped > 0 then
    redis.call('INCRBY', Queue.stream .. ':dropped', dropped)
  end
end

--- An empty queue leaves nothing behind, the consumers of nodes that have gone included.
---@return boolean whether it was empty
function Queue.clear_if_empty()
  return redis.call('XLEN', Queue.stream) == 0 and redis.call('UNLINK', Queue.stream, Queue.due) >= 0
end
