-- Leases run out during an outage through no fault of their holders. Every sweep leaves its time in <scope>:pulse,
-- so the first one after a silence knows of it, and evictions wait until nodes have had time to renew.

local Calm = { TTL_MS = 86400000, MIN_RECOVERY_MS = 2000 }

---@param scope string
---@param slack_ms number|string the least time that is left on the lease of somebody who is connected
---@param timeout_ms number|string
---@return boolean
function Calm.may_evict(scope, slack_ms, timeout_ms)
  local key = scope .. ':pulse'
  local last, resume = unpack(redis.call('HMGET', key, 'last', 'resume'))
  local silence = last and Clock.ms - last or 0
  resume = tonumber(resume) or 0
  if silence > slack_ms * 0.6 then
    resume = math.max(resume, Clock.ms + math.min(silence, math.max(timeout_ms + 0, Calm.MIN_RECOVERY_MS)))
  end
  redis.call('HSET', key, 'last', Clock.ms, 'resume', resume)
  redis.call('PEXPIRE', key, Calm.TTL_MS)
  return Clock.ms >= resume
end
