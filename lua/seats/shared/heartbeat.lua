-- Gives up one node's leases on the members who have closed their last socket there.
-- Given those who are `present` there, it restores the keys that Redis may have lost. Given a `lease` too, it moves
-- those members to that new shared lease.
-- Key: the bucket. Result: the group's snapshot, even if it has ended.
-- Publishes the group if anybody became connected or disconnected.
-- include: lib/clock, lib/request, seats/lib/answer, seats/lib/group, seats/lib/kind, seats/lib/lease
-- include: seats/lib/store

---@class Request
---@field group string
---@field present? string[]
---@field lease? string its name
---@field absent {user: string, linger_ms: integer}[]

local group, node = Group.load(Request.group), Request.rules.node
if not group then
  return Answer.of(Group.ended(Request.group))
end

-- After a failover the group may be older than what members have seen, and they ignore older versions.
local changed = group.version < Request.known_version
for _, absence in ipairs(Request.absent) do
  local member = Group.member(group, absence.user)
  if member and Lease.release(member, node) then
    if absence.linger_ms > 0 then
      member.leases[Lease.NO_NODE] = Clock.ms + absence.linger_ms
      Kind.note_move()
    end
    changed = Lease.disconnect_if_none(group, member) or changed
  end
end

local present, lease = Request.present or {}, Request.lease
if present[1] then
  local keys = {}
  for index, user in ipairs(present) do
    keys[index] = Group.seat_key(user)
  end
  for index, key in ipairs(redis.call('EXISTS', unpack(keys)) < #keys and keys or {}) do
    if Group.peek(group, present[index]) then
      redis.call('SET', key, group.id, 'NX', 'PX', Group.TTL_MS)
    end
  end
  group.loaded.restores = true
end

if lease then
  local is_present, is_in_use = {}, {}
  for _, user in ipairs(present) do
    is_present[user] = true
  end
  for _, member in ipairs(Group.members(group)) do
    local earlier = member.shared and member.shared[node]
    if earlier then
      -- A member whom the node has not named stays on the earlier lease, which then runs out.
      is_in_use[earlier] = is_in_use[earlier] or not is_present[member.id]
    end
    if is_present[member.id] then
      changed = Lease.take(group, member) or changed
      member.shared = member.shared or {}
      member.leases[node], member.shared[node] = nil, lease
    end
  end
  for name, is_needed in pairs(is_in_use) do
    if not is_needed then
      redis.call('ZREM', Lease.shared, group.id .. ' ' .. name)
    end
  end
  redis.call('ZADD', Lease.shared, Clock.ms + Request.rules.timeout_ms, group.id .. ' ' .. lease)
end

if changed then
  Store.commit(group)
elseif present[1] or Request.absent[1] then
  Store.save(group)
end
return Answer.of(group)
