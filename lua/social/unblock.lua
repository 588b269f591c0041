-- Ends a block.
-- A block cancels earlier invitations, which must not work again afterwards. So for as long as they could,
-- <shard>:unblocked:<id> remembers the block: a ZSet of the other user -> when the block was made.
-- Key: the user's shard. Publishes that the user has changed.
-- include: lib/appearance, lib/clock, lib/guard, lib/nonce, lib/request, lib/shard, social/lib/rules
-- flags: allow-oom

---@class Request
---@field other string
---@field invitation_ttl_ms integer

local blocks, unblocked = KEYS[1] .. ':blocks:' .. Request.user, KEYS[1] .. ':unblocked:' .. Request.user

if not Nonce.recall() then
  local made = redis.call('ZSCORE', blocks, Request.other)
  if made then
    redis.call('ZREM', blocks, Request.other)
    Changes.note(KEYS[1], 'relations', Request.user)
    redis.call('ZADD', unblocked, made, Request.other)
    redis.call('ZREMRANGEBYSCORE', unblocked, '-inf', Clock.digits(Clock.ms - Request.invitation_ttl_ms))
    redis.call('ZREMRANGEBYRANK', unblocked, 0, -Rules.max_blocks - 1)
    redis.call('PEXPIRE', unblocked, Clock.digits(Request.invitation_ttl_ms))
    Appearance.write(KEYS[1], Request.user)
    Shard.announce_user(KEYS[1], Request.user)
  end
  Nonce.record('')
end
return Reply.ok({})
