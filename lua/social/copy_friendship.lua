-- The last step of a change between two users: copies the decision to the locked user's record, and ends the lock.
-- It does nothing if another node has taken the lock over.
-- Key: the shard of the user with the lower id.
-- Publishes that the user has changed, and any item for their inbox.
-- include: lib/guard, lib/request, lib/user_job, social/lib/friendship, social/lib/friendship_update
-- flags: allow-oom

---@class Request
---@field deadline integer
---@field decision Decision

if UserJob.finish(KEYS[1], Request.job, Request.deadline) then
  redis.call('ZREM', Friendship.locks, Request.other)
  FriendshipUpdate.write(Request.decision)
end
return Reply.ok({})
