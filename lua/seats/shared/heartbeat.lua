-- Gives up one node's leases on the members who have closed their last socket there. With a `lease`, it also moves the
-- members who are present there to that new shared lease.
-- Key: the bucket. Result: the group's snapshot, if it exists.
-- Publishes the group if anybody became connected or disconnected.
-- include: lib/clock, lib/request, seats/lib/answer, seats/lib/group, seats/lib/lease, seats/lib/store

---@class Request
---@field group string
---@field lease? {name: string, present: string[]}
---@field absent {user: string, linger_ms: integer}[]

local group, node = Group.load(Request.group), Request.rules.node
if not group then
  return Answer.of(nil)
end

-- After a failover the group may be older than what members have seen, and they ignore older versions.
local changed = group.version < Request.known_version
for _, absence in ipairs(Request.absent) do
  local member = Group.member(group, absence.user)
  if member and Lease.release(member, node) then
    if absence.linger_ms > 0 then
      member.leases[Lease.NO_NODE] = Clock.ms + absence.linger_ms
    end
    changed = Lease.disconnect_if_none(group, member) or changed
  end
end

local lease = Request.lease
if lease then
  local is_present, is_in_use = {}, {}
  for _, user in ipairs(lease.present) do
    is_present[user] = true
  end
  for _, member in ipairs(Group.members(group)) do
    local earlier = member.shared and member.shared[node]
    if earlier then
      -- A member whom the node has not named stays on the earlier lease, which then runs out.
      is_in_use[earlier] = is_in_use[earlier] or not is_present[member.id]
    end
    if is_present[member.id] then
      redis.call('SET', Group.seat_key(member.id), group.id, 'NX', 'PX', Group.TTL_MS)
      changed = Lease.take(member) or changed
      member.shared = member.shared or {}
      member.leases[node], member.shared[node] = nil, lease.name
    end
  end
  for name, is_needed in pairs(is_in_use) do
    if not is_needed then
      redis.call('ZREM', Lease.shared, group.id .. ' ' .. name)
    end
  end
  redis.call('ZADD', Lease.shared, Clock.ms + Request.rules.timeout_ms, group.id .. ' ' .. lease.name)
end

if changed then
  Store.commit(group)
elseif lease or Request.absent[1] then
  Store.save(group)
end
return Answer.of(group)
