-- Deletes what a user's shard holds of them, once the other sides of their ties are gone.
-- Key: the user's shard. Request: user; mark_ms?, how long to remember that they were erased and did not just lapse.
-- Publishes that the user has changed.

local shard, user = KEYS[1], Request.user
for _, kind in ipairs({ 'user', 'profile', 'friends', 'blocks', 'incoming', 'outgoing', 'conversations', 'news' }) do
  redis.call('UNLINK', shard .. ':' .. kind .. ':' .. user)
end
local inbox = shard .. ':inbox:' .. user .. ':box'
redis.call('UNLINK', inbox .. ':log', inbox .. ':head', inbox .. ':acked')
if Request.mark_ms then
  redis.call('UNLINK', shard .. ':spoke:' .. user, shard .. ':spoke-in-rooms:' .. user)
  redis.call('SET', shard .. ':erased:' .. user, Clock.digits(Clock.ms), 'PX', Request.mark_ms)
end
People.changed(shard, user)
return Reply.ok({})
