-- Who has joined a channel. Each node holds one lease for all of its members there:
--   <log>:holders          ZSet: holder (`<node>.<epoch>.<random id>`, for one lease) -> when the lease ends
--   <log>:held:<holder>    Hash: user -> name
--   <log>:members          ZSet of every holder's users, in order of bytes
-- Each node polls the ends of its leases. So to have a node report its members again, revoke its lease.
-- include: lib/clock

-- `removals_left` is shared by a whole batch, which bounds the script's time.
local Members = { removals_left = 300 }

---@param log string
---@return table<string, number>
function Members.leases(log)
  local found, leases = redis.call('ZRANGE', log .. ':holders', 0, -1, 'WITHSCORES'), {}
  for index = 1, #found, 2 do
    leases[found[index]] = tonumber(found[index + 1])
  end
  return leases
end

---@param log string
---@param leases table<string, number>
---@param holder string
function Members.revoke(log, leases, holder)
  leases[holder] = 0
  redis.call('ZADD', log .. ':holders', 0, holder)
end

--- Also takes the users whom no lease holds off the list.
---@param log string
---@param leases table<string, number>
---@param users string[]
---@return table<string, string> names by user
---@return boolean all_held
function Members.names(log, leases, users)
  local names = {}
  for holder in pairs(leases) do
    local others = {}
    for index, name in ipairs(users[1] and redis.call('HMGET', log .. ':held:' .. holder, unpack(users)) or {}) do
      if name then
        names[users[index]] = name
      else
        others[#others + 1] = users[index]
      end
    end
    users = others
  end
  if users[1] then
    redis.call('ZREM', log .. ':members', unpack(users))
  end
  return names, not users[1]
end

---@param log string
---@param leases table<string, number>
---@param holder string
---@param users string[]
function Members.remove(log, leases, holder, users)
  if users[1] then
    redis.call('HDEL', log .. ':held:' .. holder, unpack(users))
    Members.names(log, leases, users)
  end
end

--- Removes the members of leases that have run out. False if some are left for another call.
---@param log string
---@param leases table<string, number>
---@return boolean
function Members.remove_expired(log, leases)
  local holders = 0
  for _ in pairs(leases) do
    holders = holders + 1
  end
  -- Each removed user is looked for in every lease.
  local weight = math.ceil(holders / 10)
  for holder, ends in pairs(leases) do
    if ends < Clock.ms then
      local held = log .. ':held:' .. holder
      local users = redis.call('HRANDFIELD', held, math.max(math.ceil(Members.removals_left / weight), 0))
      Members.remove(log, leases, holder, users)
      Members.removals_left = Members.removals_left - #users * weight
      if redis.call('EXISTS', held) == 1 then
        return false
      end
      redis.call('ZREM', log .. ':holders', holder)
      leases[holder] = nil
    end
  end
  return true
end
