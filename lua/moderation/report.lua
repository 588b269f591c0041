-- Files a report, unless it is open already.
-- Key: the reports. Request: id, record, ttl_ms, nonce?.

local MOST, RETRY_AFTER_MS = 10000, 3600000

Reports.drop_old()
if Nonce.recall() or redis.call('ZSCORE', Reports.order, Request.id) then
  return Reply.ok({})
elseif redis.call('ZCARD', Reports.order) >= MOST then
  return Reply.refuse('rate_limited', 'too many reports are waiting for a moderator', RETRY_AFTER_MS)
end
local latest = tonumber(redis.call('ZRANGE', Reports.order, -1, -1, 'WITHSCORES')[2])
redis.call('ZADD', Reports.order, Version.after(latest or 0), Request.id)
redis.call('HSET', Reports.records, Request.id, Request.record)
redis.call('PEXPIRE', Reports.order, Request.ttl_ms)
redis.call('PEXPIRE', Reports.records, Request.ttl_ms)
Nonce.record('')
return Reply.ok({})
