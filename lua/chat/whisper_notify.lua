-- Notes in a user's lists that one of their conversations has changed, so that their devices get dm.update.
-- Key: the user's shard.
-- Publishes that the user's record must be read again, if they are online.
-- include: lib/clock, lib/guard, lib/request, lib/shard, lib/user_job, lib/version, presence/lib/privacy
-- include: chat/lib/whisper_lists, offline/lib/missed
-- flags: allow-oom

---@class Request
---@field user string
---@field other string
---@field change 'sent'|'received'|'edited'
---@field max_conversations integer
---@field ttl_ms integer
---@field job? {id: string, due: integer} the job to finish
---@field offline_window_ms? integer set if the message counts for a user who is offline

local shard, user, other = KEYS[1], Request.user, Request.other
local conversations, news = WhisperLists.key(shard, 'conversations', user), WhisperLists.key(shard, 'news', user)

---@param key string
local function put_first(key)
  redis.call('ZREMRANGEBYSCORE', key, '-inf', Clock.ms - Request.ttl_ms)
  local latest = tonumber(redis.call('ZRANGE', key, -1, -1, 'WITHSCORES')[2])
  redis.call('ZADD', key, Version.after(latest or 0), other)
  redis.call('PEXPIRE', key, Clock.jitter(Request.ttl_ms))
end

--- The oldest conversation that is known to be read, or else the oldest.
---@return string
local function next_to_drop()
  local others = redis.call('ZRANGE', conversations, 0, -2)
  for _, candidate in ipairs(others) do
    if not redis.call('ZSCORE', news, candidate) then
      return candidate
    end
  end
  return others[1]
end

-- Whoever gets a whisper may answer it. That right is stored only if the sender's setting would refuse the answer.
-- Otherwise a whisper to a friend would let that friend go on whispering after the friendship had ended.
if Request.change == 'sent' and not Privacy.allows(shard, user, other, 'whispers') then
  local whispered = WhisperLists.key(shard, 'whispered', user)
  redis.call('ZREMRANGEBYSCORE', whispered, '-inf', Clock.ms)
  redis.call('ZADD', whispered, Clock.digits(Clock.ms + Request.ttl_ms), other)
  redis.call('ZREMRANGEBYRANK', whispered, 0, -Request.max_conversations - 1)
  redis.call('PEXPIRE', whispered, Clock.digits(Request.ttl_ms))
end
if Request.change ~= 'edited' then
  put_first(conversations)
  while redis.call('ZCARD', conversations) > Request.max_conversations do
    local dropped = next_to_drop()
    redis.call('ZREM', conversations, dropped)
    redis.call('ZREM', news, dropped)
  end
end
if redis.call('ZSCORE', conversations, other) then
  put_first(news)
  if redis.call('ZSCORE', shard .. ':online', user) then
    Shard.announce(shard, { '!' .. user })
  end
end
-- Only the node that finishes the job counts its message, so that no message counts twice.
if Request.job and UserJob.finish(shard, Request.job.id, Request.job.due) then
  Missed.note(shard, user, 'whisper', other, Request.offline_window_ms)
end
return Reply.ok({})
