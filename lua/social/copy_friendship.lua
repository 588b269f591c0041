-- The last step of a change between two users: copies the decision to the locked user's record, and ends the lock.
-- It does nothing if another node has taken the lock over, or if Redis has lost it.
-- Key: the shard of the user with the lower id. Result: is_copied.
-- Publishes that the user has changed, and any item for their inbox.
-- include: lib/guard, lib/request, lib/user_job, social/lib/friendship, social/lib/friendship_update
-- flags: allow-oom

---@class Request
---@field deadline integer
---@field decision Decision

local has_lock = UserJob.finish(KEYS[1], Request.job, Request.deadline)
if has_lock then
  redis.call('ZREM', Friendship.locks, Request.other)
  FriendshipUpdate.write(Request.decision)
end
return Reply.ok({ is_copied = has_lock })
