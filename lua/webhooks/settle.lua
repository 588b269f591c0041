-- Ends an attempt: acknowledges the event, or with `retry_ms` sets the time of the next.
-- Key: the bucket. Request: id, room, retry_ms?. Result: more, if another event was waiting for this.

local id, last = Request.id, Queue.stream .. ':last:' .. Request.room

if Request.retry_ms then
  redis.call('ZADD', Queue.due, 'XX', Clock.ms + Request.retry_ms, id)
else
  redis.call('XACK', Queue.stream, Queue.GROUP, id)
  redis.call('XDEL', Queue.stream, id)
  redis.call('ZREM', Queue.due, id)
  Queue.clear_if_empty()
end
if redis.call('GET', last) == id then
  redis.call('DEL', last)
end
local waiting = redis.call('GETDEL', Queue.stream .. ':next:' .. id)
if waiting then
  redis.call('ZADD', Queue.due, 'XX', 0, waiting)
end
return Reply.ok({ more = waiting and true or false })
