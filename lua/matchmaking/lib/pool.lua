-- The pool of a queue: the entries that can be matched. KEYS[1] is the queue's bucket.
--   <bucket>:waiting     ZSet: each such entry's summary (`PoolEntry` in Rust) -> its order, in microseconds
--   <bucket>:last-added  when an entry was last added to it, by which the matcher knows that it must look again
--   <bucket>:offers      ZSet: offer -> when the matcher must look at it
--   <bucket>:offer:<id>  JSON: the lineup of a match that its players have yet to accept
-- include: lib/clock, seats/lib/group

local Pool = { waiting = KEYS[1] .. ':waiting', offers = KEYS[1] .. ':offers', TTL_MS = 21600000 }
Pool.last_added = KEYS[1] .. ':last-added'
-- How long after its end an offer is left to the matcher, before the sweeper withdraws it.
Pool.OFFER_SLACK_MS = 10000

---@param id string
---@return string
function Pool.offer_key(id)
  return KEYS[1] .. ':offer:' .. id
end

--- An entry leaves the pool while a member is away or a match is on offer, and returns to the same place.
---@param group table
function Pool.update(group)
  local can_match = not group.entry.offer
  for _, member in ipairs(Group.members(group)) do
    can_match = can_match and member.connected
  end
  if can_match then
    if redis.call('ZADD', Pool.waiting, group.entry.order, group.entry.slip) == 1 then
      redis.call('SET', Pool.last_added, Clock.digits(Clock.us), 'PX', Pool.TTL_MS)
    end
    redis.call('PEXPIRE', Pool.waiting, Pool.TTL_MS)
  else
    redis.call('ZREM', Pool.waiting, group.entry.slip)
  end
end

--- If the entry had an offer, the other entries of that match get their places back at the matcher's next pass.
---@param group table
function Pool.remove(group)
  redis.call('ZREM', Pool.waiting, group.entry.slip)
  if group.entry.offer then
    redis.call('ZADD', Pool.offers, 'XX', 0, group.entry.offer.id)
  end
end

---@param group table
function Pool.withdraw_offer(group)
  group.entry.offer = nil
  for _, member in ipairs(Group.members(group)) do
    member.ready = false
  end
end
