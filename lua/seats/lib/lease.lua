-- Whether a member is connected. Each node that has one of the member's sockets holds a lease on the seat.
-- A lease starts as the member's own, in `leases`: node -> when it ends. The node's next heartbeat moves all its
-- members of the group to one shared lease, in `shared`: node -> the lease's name. Renewing that one
-- touches no member:
--   <bucket>:leases  ZSet: `<group's id> <lease's name>` -> when the lease ends
-- These functions change the loaded group, and the caller stores it.
-- include: lib/clock, lib/request, seats/lib/kind

-- A member who is between nodes has a short lease under no node's name, which the next node to hold the seat removes.
local Lease = { NO_NODE = '', shared = KEYS[1] .. ':leases' }

---@param leases table<string, any>?
---@param node string
---@return boolean
function Lease.has_other(leases, node)
  local first = leases and next(leases)
  return leases ~= nil and first ~= nil and (first ~= node or next(leases, first) ~= nil)
end

--- Gives the member a lease of their own from this node.
---@param group table
---@param member table
---@return boolean whether nodes must hear of it, as when the member had been disconnected
function Lease.take(group, member)
  local was_away = not member.connected
  member.leases[Request.rules.node] = Clock.ms + Request.rules.timeout_ms
  member.leases[Lease.NO_NODE], member.grace_ends, member.connected = nil, nil, true
  local node = Request.rules.node
  local has_other_node = Lease.has_other(member.leases, node) or Lease.has_other(member.shared, node)
  return has_other_node and Kind.note_second_node(group) or was_away
end

---@param member table
---@param node string
---@return boolean whether the node had a lease
function Lease.release(member, node)
  local shared = member.shared or {}
  local had_one = (member.leases[node] or shared[node]) ~= nil
  member.leases[node], shared[node] = nil, nil
  return had_one
end

--- When a shared lease ends.
---@param group table
---@param name string
---@return number
function Lease.shared_until(group, name)
  local known, entry = group.loaded.lease_ends or {}, group.id .. ' ' .. name
  group.loaded.lease_ends = known
  known[name] = known[name] or tonumber(redis.call('ZSCORE', Lease.shared, entry))
  if not known[name] then
    -- Redis has lost the ZSet, so the node gets the time to show that it lives.
    known[name] = Clock.ms + Request.rules.timeout_ms
    redis.call('ZADD', Lease.shared, known[name], entry)
  end
  return known[name]
end

--- When each node's lease on the member ends.
---@param group table
---@param member table
---@return table<string, number>
function Lease.ends(group, member)
  local ends = {}
  for node, name in pairs(member.shared or {}) do
    ends[node] = Lease.shared_until(group, name)
  end
  for node, own in pairs(member.leases) do
    ends[node] = math.max(ends[node] or 0, own)
  end
  return ends
end

--- Drops the member's leases that have run out.
---@param group table
---@param member table
function Lease.expire(group, member)
  for node, ends in pairs(member.leases) do
    member.leases[node] = ends > Clock.ms and ends or nil
  end
  for node, name in pairs(member.shared or {}) do
    member.shared[node] = Lease.shared_until(group, name) > Clock.ms and name or nil
  end
end

--- Marks a member who has no lease left as disconnected, and starts the grace time.
---@param group table
---@param member table
---@return boolean whether it did
function Lease.disconnect_if_none(group, member)
  if not member.connected or next(member.leases) or member.shared and next(member.shared) then
    return false
  end
  local grace_ms = Kind.grace_ms(group) or Request.rules.grace_ms
  member.connected, member.ready, member.grace_ends = false, false, Clock.ms + grace_ms
  return true
end
