-- Stores one of a user's ratings, unless it has changed since the node read it. It works however many changes wait
-- for the database, because the match's result has been taken already.
-- Key: the user's shard. Result: outcome, as `Replaced` in src/features/ratings/scripts.rs.
-- include: lib/changes, lib/guard, lib/guest_data, lib/lasting_nonce, lib/linked_guest, lib/nonce, lib/request
-- include: ratings/lib/standings

---@class Request
---@field user string
---@field rating string
---@field expected? integer the `changed_at` that the node read
---@field standing integer[]
---@field started? integer when the match began

local shard, user = KEYS[1], Request.user

local erased_at = Request.started and tonumber(redis.call('GET', shard .. ':erased:' .. user))
if Nonce.recall() or erased_at and erased_at >= Request.started then
  return Reply.ok({ outcome = 'skipped' })
elseif LinkedGuest.is(shard, user) then
  -- The ratings may have been copied already. The retry goes to the account.
  return Reply.refuse('unavailable', "a guest's data is moving to their account; try again")
end
local stored = redis.call('HGET', Standings.key(shard, user), Request.rating)
if (stored and cjson.decode(stored)[Standings.CHANGED_AT] or nil) ~= Request.expected then
  return Reply.ok({ outcome = 'outdated' })
end

redis.call('HSET', Standings.key(shard, user), Request.rating, cjson.encode(Request.standing))
GuestData.schedule_review(shard, user)
Changes.note(shard, 'ratings', user)
Nonce.record('')
Nonce.make_lasting()
return Reply.ok({ outcome = 'stored' })
