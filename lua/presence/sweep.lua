-- Takes users whose leases have all run out off a shard's online ZSet. Batched.
-- Key: the shard. Arguments: slack_ms, timeout_ms. Result: 1 if more users are due, else 0.
-- Publishes who went offline; only the call that removes a user does, so each is published once.
-- include: lib/appearance, lib/batch, lib/clock, lib/eviction_grace, lib/shard, presence/lib/leases
-- include: lib/location, presence/lib/name_index
-- flags: allow-oom

-- How many more users this call may remove. The whole batch shares it, which bounds the script's time.
local budget = 80

--- Heartbeats fail while a shard is loaded from the database, so the nodes need time afterwards to renew their leases.
---@param shard string
---@param timeout_ms string
---@return boolean
local function awaits_heartbeats(shard, timeout_ms)
  local status, opened = unpack(redis.call('HMGET', shard .. ':sql', 'status', 'opened'))
  return status == 'loading' or Clock.ms < (opened or 0) + timeout_ms
end

return Batch.each(function(shard, slack_ms, timeout_ms)
  if budget == 0 then
    return 1
  elseif not EvictionGrace.may_evict(shard, slack_ms, timeout_ms) then
    return 0
  end
  local due = redis.call('ZRANGEBYSCORE', shard .. ':online', '-inf', Clock.ms, 'LIMIT', 0, budget + 1)
  if due[1] and awaits_heartbeats(shard, timeout_ms) then
    return 0
  end
  local changes = {}
  for index = 1, math.min(#due, budget) do
    local user = due[index]
    local leases, record = NodeLeases.of(shard .. ':user:' .. user)
    for field in pairs(leases) do
      redis.call('HDEL', shard .. ':user:' .. user, field)
    end
    NameIndex.set(shard, user, false)
    Location.end_of(shard, user, record.location)
    changes[index] = '-' .. user
  end
  if changes[1] then
    redis.call('ZREM', shard .. ':online', unpack(due, 1, #changes))
    redis.call('HDEL', Appearance.key(shard), unpack(due, 1, #changes))
  end
  budget = budget - #changes
  Shard.announce(shard, changes)
  return #due > #changes and 1 or 0
end)
