-- The open reports:
--   <prefix>:order          ZSet: id -> when it was filed, made distinct
--   <prefix>:records        Hash: id -> the report's JSON
--   <prefix>:from:<source>  List: the ids of the open reports by one user, or by the guests of one address
--   <prefix>:deleted        ZSet: a deleted message's digest -> when. The channel forgets a deletion along with the
--                           message, and a report's copy lasts longer.
-- include: lib/changes, lib/clock

local Reports = { order = KEYS[1] .. ':order', records = KEYS[1] .. ':records', DROPS_PER_CALL = 200 }

---@param id string
---@return boolean
function Reports.remove(id)
  if redis.call('HDEL', Reports.records, id) == 1 then
    Changes.note(KEYS[1], 'reports', id)
  end
  return redis.call('ZREM', Reports.order, id) == 1
end

---@param ttl_ms integer how long a report is kept
function Reports.drop_old(ttl_ms)
  local oldest = Clock.ms - ttl_ms
  for _, id in ipairs(redis.call('ZRANGEBYSCORE', Reports.order, '-inf', oldest, 'LIMIT', 0, Reports.DROPS_PER_CALL)) do
    Reports.remove(id)
  end
end
