-- Key: the user's shard. Request: user, other, nonce?. Publishes that the user has changed.

if not Nonce.recall() then
  if redis.call('ZREM', KEYS[1] .. ':blocks:' .. Request.user, Request.other) == 1 then
    People.changed(KEYS[1], Request.user)
  end
  Nonce.record('')
end
return Reply.ok({})
