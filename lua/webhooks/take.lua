-- Leases to one node the events that are new, due for a retry, or left pending by a node that died.
-- Key: the bucket. Request: rules, count, lease_ms.
-- Result: entries ({id, room, event, attempt}); dropped; more, if others may be ready.

local NEW_PER_CALL = 100

local stream, group, node, lease_ms = Queue.stream, Queue.GROUP, Request.rules.node, Request.lease_ms
local dropped = tonumber(redis.call('GETDEL', stream .. ':dropped')) or 0
if Queue.clear_if_empty() then
  return Reply.ok({ dropped = dropped, more = false })
end

if #redis.call('XINFO', 'GROUPS', stream) == 0 then
  redis.call('XGROUP', 'CREATE', stream, group, 0)
elseif redis.call('XPENDING', stream, group)[1] > redis.call('ZCARD', Queue.due) then
  -- The schedule was lost, so every entry is read anew.
  redis.call('XGROUP', 'DESTROY', stream, group)
  redis.call('XGROUP', 'CREATE', stream, group, 0)
end

-- New entries go before retries, and each behind its room's last, so that a healthy receiver gets them in order.
local read = redis.call('XREADGROUP', 'GROUP', group, node, 'COUNT', NEW_PER_CALL, 'STREAMS', stream, '>')
local new = read and read[1][2] or {}
for _, entry in ipairs(new) do
  local id, room = entry[1], entry[2][2]
  local before = redis.call('SET', stream .. ':last:' .. room, id, 'PX', lease_ms, 'GET')
  local waits = before and redis.call('ZSCORE', Queue.due, before)
  if waits then
    redis.call('SET', stream .. ':next:' .. before, id, 'PX', lease_ms)
  end
  redis.call('ZADD', Queue.due, 'NX', waits and Clock.ms + lease_ms or 0, id)
end

local entries, due = {}, redis.call('ZRANGEBYSCORE', Queue.due, '-inf', Clock.ms, 'LIMIT', 0, Request.count)
for _, id in ipairs(due) do
  local entry = redis.call('XCLAIM', stream, group, node, 0, id)[1]
  if entry then
    redis.call('ZADD', Queue.due, Clock.ms + lease_ms, id)
    -- Reading it counted as a delivery too.
    local attempt = redis.call('XPENDING', stream, group, id, id, 1)[1][4] - 1
    entries[#entries + 1] = { id = id, room = entry[2][2], event = entry[2][4], attempt = attempt }
  else
    redis.call('ZREM', Queue.due, id)
  end
end
local more = #new == NEW_PER_CALL or #due == Request.count
return Reply.ok({ entries = Reply.list(entries), dropped = dropped, more = more })
