-- Decides whether a guest has been away for too long. If so it ends their sessions, so that they cannot log in while
-- the caller drops the rest of their data.
-- Key: the guest's shard. Arguments: guest, ttl_ms. Result: milliseconds until the next review, or nil if they expired.
-- include: lib/clock, lib/guard, accounts/lib/guest, accounts/lib/keys
-- flags: allow-oom

local shard, guest, ttl_ms = KEYS[1], ARGV[1], ARGV[2] + 0

local keys = account_keys(shard, guest)
local last_seen = redis.call('ZSCORE', shard .. ':online', guest) and Clock.ms
  or tonumber(redis.call('HGET', keys.record, 'seen'))
  or 0
local longest_absence, sessions = math.min(ttl_ms, Guest.SHORT_ABSENCE_MS), redis.call('HGETALL', keys.sessions)
if #sessions > 0 then
  Guest.track(shard, guest, ttl_ms)
  longest_absence = Guest.longest_absence(shard, guest, ttl_ms)
  -- A guest who is logging in right now is not online yet, and only their session has the time.
  for index = 2, #sessions, 2 do
    last_seen = math.max(last_seen, tonumber(string.match(sessions[index], '^%d+')) or 0)
  end
end

local left_ms = last_seen + longest_absence - Clock.ms
if left_ms <= 0 then
  redis.call('UNLINK', keys.sessions)
  Changes.note(shard, 'users', guest)
  return nil
end
-- By now the address may be somebody else's, and a ban must not cover it.
if Clock.ms - last_seen >= Guest.SHORT_ABSENCE_MS then
  redis.call('HDEL', keys.record, 'address')
else
  -- The guest may have been online ever since the database last heard of them.
  Changes.note(shard, 'users', guest)
end
-- auth.guest_ttl_ms may have been raised since the keys got their TTL.
for _, key in ipairs({ keys.record, keys.sessions }) do
  redis.call('PEXPIRE', key, Clock.digits(left_ms), 'GT')
end
return math.min(left_ms, Guest.SHORT_ABSENCE_MS)
