-- Versions of state feeds.

local Version = { TTL_MS = 86400000 }

--- Never behind the clock, so that a failover that rolls a version back cannot give it out again.
---@param last number
---@return number
function Version.after(last)
  return math.max(last + 1, Clock.ms)
end

---@param scope string
---@return number
function Version.of(scope)
  return tonumber(redis.call('GET', scope .. ':version')) or 0
end

--- Publishes `change` with its version and the one before, by which listeners notice a lost publish.
---@param scope string
---@param change table
function Version.publish(scope, change)
  change.previous = Version.of(scope)
  change.version = Version.after(change.previous)
  redis.call('SET', scope .. ':version', change.version, 'PX', Clock.jitter(Version.TTL_MS))
  redis.call('SPUBLISH', scope, cjson.encode(change))
end
