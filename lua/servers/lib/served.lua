-- A failover can leave a match in play that no server is bound to, so that no server's loss would ever end it. The
-- bucket therefore keeps its own, later deadline for each match's server.
--   <bucket>:served  ZSet: match -> when its server is overdue
-- The match's record has `server_ttl_ms`, the time to live that its server had when it was assigned.
-- include: lib/clock

-- The margin is over the longest wait, so that the pool's own sweep normally comes first.
local Served = { MARGIN_MS = 30000, TTL_MS = 86400000, key = KEYS[1] .. ':served' }

---@param match string
---@param ttl_ms integer its server's
function Served.renew(match, ttl_ms)
  redis.call('ZADD', Served.key, Clock.ms + ttl_ms + Served.MARGIN_MS, match)
  redis.call('PEXPIRE', Served.key, Served.TTL_MS)
end

---@param match string
function Served.remove(match)
  redis.call('ZREM', Served.key, match)
end
