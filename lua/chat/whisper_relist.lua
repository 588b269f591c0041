-- Puts a copied conversation in one user's lists, in the place that the original had.
-- Key: the user's shard.
-- include: lib/clock, lib/request, chat/lib/whisper_lists
-- flags: allow-oom

---@class Request
---@field user string
---@field other string
---@field former? string the id under which the user's own lists have the original
---@field places table<string, integer> without `former`: the original's score in the guest's lists, by list
---@field max_conversations integer
---@field ttl_ms integer

local shard, user, former = KEYS[1], Request.user, Request.former

for _, list in ipairs({ 'conversations', 'whispered' }) do
  local key = WhisperLists.key(shard, list, user)
  local score = former and tonumber(redis.call('ZSCORE', key, former)) or Request.places[list]
  if score then
    redis.call('ZADD', key, 'GT', Clock.digits(score), Request.other)
    if former then
      redis.call('ZREM', key, former)
    end
    redis.call('ZREMRANGEBYRANK', key, 0, -Request.max_conversations - 1)
    redis.call('PEXPIRE', key, Clock.jitter(Request.ttl_ms))
  end
end
if former then
  redis.call('ZREM', WhisperLists.key(shard, 'news', user), former)
end
return Reply.ok({})
