-- Files a report, unless it is open already.
-- Key: the reports' prefix.
-- include: lib/backlog_limit, lib/nonce, lib/request, lib/version, moderation/lib/reports

---@class Request
---@field id string
---@field record string the report's JSON
---@field source string a digest of whom the report counts against
---@field ttl_ms integer

local MAX_OPEN, MAX_FROM_ONE_SOURCE, RETRY_AFTER_MS = 10000, 100, 3600000

local own = KEYS[1] .. ':from:' .. Request.source
for _, id in ipairs(redis.call('LRANGE', own, 0, -1)) do
  if not redis.call('ZSCORE', Reports.order, id) then
    redis.call('LREM', own, 0, id)
  end
end

Reports.drop_old(Request.ttl_ms)
if Nonce.recall() or redis.call('ZSCORE', Reports.order, Request.id) then
  return Reply.ok({})
elseif redis.call('ZCARD', Reports.order) >= MAX_OPEN or redis.call('LINDEX', own, MAX_FROM_ONE_SOURCE - 1) then
  return Reply.refuse(
    'rate_limited', 'too many reports are waiting for a moderator', 'reports_full', { retry_after_ms = RETRY_AFTER_MS }
  )
end
local latest = tonumber(redis.call('ZRANGE', Reports.order, -1, -1, 'WITHSCORES')[2])
redis.call('ZADD', Reports.order, Version.after(latest or 0), Request.id)
redis.call('HSET', Reports.records, Request.id, Request.record)
redis.call('RPUSH', own, Request.id)
Changes.note(KEYS[1], 'reports', Request.id)
for _, key in ipairs({ Reports.order, Reports.records, own }) do
  redis.call('PEXPIRE', key, Request.ttl_ms)
end
Nonce.record('')
return Reply.ok({})
