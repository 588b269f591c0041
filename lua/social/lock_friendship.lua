-- The first step of a change between two users: locks one of them. The lock is a job, so if the node crashes, another
-- finishes the change.
-- Key: the shard of the user with the lower id.
-- Result: lock (deadline, facts), unless another change holds the lock.
-- include: lib/backlog_limit, lib/clock, lib/nonce, lib/request, lib/user_job, social/lib/friendship
-- flags: allow-oom

---@class Request
---@field lease_ms integer
---@field claimed_until? integer if the caller has claimed the job, when that claim ends

local locked_until = UserJob.due(KEYS[1], Request.job)
if locked_until and locked_until >= Clock.ms and locked_until ~= Request.claimed_until then
  return Reply.ok({})
end
if Request.action == 'block' and Request.actor == Request.user and not Nonce.recall() then
  if not Friendship.apply_block() then
    return Reply.refuse('conflict', Friendship.TOO_MANY_BLOCKS, 'block_list_full')
  end
  Nonce.record('')
end

local deadline = Clock.ms + Request.lease_ms
Friendship.drop_expired_requests()
-- An earlier change between these two must not count against the caps.
redis.call('ZREM', Friendship.locks, Request.other)
local facts = Friendship.facts()
if Request.action == 'settle' then
  facts.erased_at = tonumber(redis.call('GET', KEYS[1] .. ':erased:' .. Request.user))
end
UserJob.add(KEYS[1], Request.job, deadline)
redis.call('ZADD', Friendship.locks, deadline, Request.other)
redis.call('PEXPIRE', Friendship.locks, Request.lease_ms)
return Reply.ok({ lock = { deadline = deadline, facts = facts } })
