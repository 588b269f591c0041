-- A member lets another user into their room.
-- Key: the bucket. Request: rules, user, room?, nonce?, target, ttl_ms. Result: the room's snapshot.

return Act.run(false, function(room)
  local key = Invitation.key(room)
  if Room.member(room, Request.target) then
    return Reply.refuse('conflict', 'user: is in this room already')
  elseif redis.call('HLEN', key) >= Invitation.MOST and redis.call('HEXISTS', key, Request.target) == 0 then
    local fields = redis.call('HGETALL', key)
    for index = 1, #fields, 2 do
      if string.match(fields[index + 1], '^%d+') + 0 <= Clock.ms then
        redis.call('HDEL', key, fields[index])
      end
    end
    if redis.call('HLEN', key) >= Invitation.MOST then
      return Reply.refuse('conflict', 'this room has too many open invitations')
    end
  end
  redis.call('HSET', key, Request.target, Clock.digits(Clock.ms + Request.ttl_ms) .. ' ' .. Request.user)
  redis.call('PEXPIRE', key, Request.ttl_ms)
end)
