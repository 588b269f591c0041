-- Notes that a message was deleted, for the reports that have a copy of it.
-- Key: the reports' prefix.
-- include: lib/clock, lib/guard, lib/request, moderation/lib/reports
-- flags: allow-oom

---@class Request
---@field message string its digest
---@field ttl_ms integer

local MAX_NOTED = 100000

local key = KEYS[1] .. ':deleted'
if redis.call('EXISTS', Reports.order) == 1 then
  local expired = redis.call('ZCOUNT', key, '-inf', Clock.digits(Clock.ms - Request.ttl_ms))
  if expired > 0 then
    redis.call('ZREMRANGEBYRANK', key, 0, math.min(expired, Reports.DROPS_PER_CALL) - 1)
  end
  redis.call('ZADD', key, Clock.ms, Request.message)
  Changes.note(KEYS[1], 'deleted_messages', Request.message)
  redis.call('ZREMRANGEBYRANK', key, 0, -MAX_NOTED - 1)
  redis.call('PEXPIRE', key, Request.ttl_ms)
end
return Reply.ok({})
