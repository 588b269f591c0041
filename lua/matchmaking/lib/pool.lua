-- The pool of a queue: the entries that can be matched. KEYS[1] is the queue's bucket.
--   <bucket>:waiting     ZSet: each such entry's summary (`PoolEntry` in Rust) -> its order, in microseconds
--   <bucket>:followers   ZSet: a member for each of their players but the first -> the order; it counts the players
--   <bucket>:changed     ZSet: each order at which the pool has changed since the matcher last looked
--   <bucket>:offers      ZSet: offer -> when the matcher must look at it
--   <bucket>:offer:<id>  JSON: the lineup of a match that its players have yet to accept
-- include: seats/lib/group, rooms/lib/match_keys

local Pool = {
  waiting = KEYS[1] .. ':waiting', followers = KEYS[1] .. ':followers', changed = KEYS[1] .. ':changed',
  TTL_MS = 21600000, has_changed = false,
}
-- How long after its end an offer is left to the matcher, before the sweeper withdraws it.
Pool.OFFER_SLACK_MS = 10000

---@param id string
---@return string
function Pool.offer_key(id)
  return KEYS[1] .. ':offer:' .. id
end

---@param order string
function Pool.note_change(order)
  redis.call('ZADD', Pool.changed, order, order)
  if not Pool.has_changed then
    Pool.has_changed = true
    redis.call('PEXPIRE', Pool.changed, Pool.TTL_MS)
  end
end

---@param summary string
---@param order string
---@param size integer? how many players the entry has, if that is known
function Pool.take_out(summary, order, size)
  local was_there = redis.call('ZREM', Pool.waiting, summary) == 1
  if was_there then
    Pool.note_change(order)
  end
  if size and size > 1 or not size and was_there then
    redis.call('ZREMRANGEBYSCORE', Pool.followers, order, order)
  end
end

--- An entry leaves the pool while a member is away or a match is on offer, and returns to the same place.
---@param group table
function Pool.update(group)
  local entry = group.entry
  local can_match = not entry.offer
  for _, member in ipairs(Group.members(group)) do
    can_match = can_match and member.connected
  end
  if not can_match then
    return Pool.take_out(entry.slip, entry.order, group.capacity)
  elseif redis.call('ZADD', Pool.waiting, entry.order, entry.slip) == 1 then
    Pool.note_change(entry.order)
  end
  redis.call('PEXPIRE', Pool.waiting, Pool.TTL_MS)
  for number = 2, group.capacity do
    redis.call('ZADD', Pool.followers, entry.order, entry.order .. ' ' .. number)
  end
  if group.capacity > 1 then
    redis.call('PEXPIRE', Pool.followers, Pool.TTL_MS)
  end
end

--- If the entry had an offer, the other entries of that match get their places back at the matcher's next pass.
---@param group table
function Pool.remove(group)
  Pool.take_out(group.entry.slip, group.entry.order, group.capacity)
  if group.entry.offer then
    redis.call('ZADD', MatchKeys.offers, 'XX', 0, group.entry.offer.id)
  end
end

---@param group table
function Pool.withdraw_offer(group)
  group.entry.offer = nil
  for _, member in ipairs(Group.members(group)) do
    member.ready = false
  end
end
