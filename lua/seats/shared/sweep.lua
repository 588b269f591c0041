-- Deals with the groups of a bucket whose time has come: leases, grace times, and the kind's own deadlines.
-- Key: the bucket. Result: more, if other groups are due; empty, if the bucket holds nothing; effects.
-- Publishes the groups that change.
-- include: lib/clock, lib/eviction_grace, lib/request, seats/lib/answer, seats/lib/deadline, seats/lib/group
-- include: seats/lib/kind, seats/lib/lease, seats/lib/store

local rules = Request.rules
local may_evict, woke = EvictionGrace.may_evict(KEYS[1], rules.slack_ms, rules.timeout_ms)

---@param group table
---@return boolean whether members would see a change
local function expire_seats(group)
  local changed, expired = false, {}
  for _, member in ipairs(Group.members(group)) do
    Lease.expire(group, member)
    changed = Lease.disconnect_if_none(group, member) or changed
    if member.grace_ends and member.grace_ends <= Clock.ms and not Kind.keeps_seat(group, member) then
      expired[#expired + 1] = member.id
    end
  end
  for _, user in ipairs(expired) do
    Kind.vacate(group, user, 'timeout')
  end
  return changed or #expired > 0
end

---@param group table
---@return boolean whether the group has a new host
local function replace_absent_host(group)
  local due, successor = Deadline.next_host(group)
  if not successor or due > Clock.ms then
    return false
  end
  group.host = successor.id
  return true
end

---@param group table
local function sweep(group)
  local changed = Kind.expire(group, woke)
  if group.ended then
    return
  end
  if Clock.ms >= group.renews then
    local first = group.created + Group.FIRST_RENEWAL_MS
    group.renews = Clock.ms < first and first or Clock.ms + Group.RENEWAL_MS
    Kind.renew(group)
    for _, member in ipairs(Group.members(group)) do
      redis.call('PEXPIRE', Group.seat_key(member.id), Group.TTL_MS)
    end
  end
  changed = expire_seats(group) or changed
  if replace_absent_host(group) or changed then
    Kind.commit(group)
  else
    Store.save(group)
  end
end

-- In rough units of a member's cost, so that large groups bound the script's time as well as many do.
local budget = 50

--- Sweeps the groups that are due in a ZSet, whose members each start with a group's id.
---@param schedule string
---@param is_one_off boolean whether a member goes once its group has been swept
local function sweep_due(schedule, is_one_off)
  for _, entry in ipairs(redis.call('ZRANGEBYSCORE', schedule, '-inf', Clock.ms, 'LIMIT', 0, 10)) do
    if budget <= 0 then
      return
    end
    local group = Group.load(string.match(entry, '^%S+'))
    budget = budget - 5 - (group and Group.size(group) or 0)
    if group then
      sweep(group)
    end
    if is_one_off then
      redis.call('ZREM', schedule, entry)
    end
  end
end

local more = false
if may_evict then
  sweep_due(Lease.shared, true)
  sweep_due(Group.due, false)
  more = Kind.sweep_bucket() or budget <= 0
end

local empty = Kind.release_if_empty()
if empty then
  -- Nobody sweeps an empty bucket, and that pause must not pass for an outage when the bucket is next used.
  redis.call('DEL', KEYS[1] .. ':pulse', Lease.shared)
end
return Reply.ok({ more = more, empty = empty, effects = next(Answer.effects) and Answer.effects })
