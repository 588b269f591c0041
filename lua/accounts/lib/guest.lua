-- How long a guest is kept. A guest who owns something may stay away for auth.guest_ttl_ms, and any other for a day.
-- A guest can be given something while away, so every guest's keys get the long TTL, and a review job expires those who
-- own nothing. The guest's record has `since`, when they were made, and `owns`.
-- include: lib/changes, lib/clock, lib/user_job, accounts/lib/keys

local Guest = { SHORT_ABSENCE_MS = 86400000 }

-- A guest who has any key <shard>:<kind>:<id> owns something.
local OWNED_KINDS = { 'profile', 'friends', 'blocks', 'incoming', 'outgoing', 'conversations', 'access', 'ratings' }

--- Returns when the review falls due.
---@param shard string
---@param user string
---@param ttl_ms number
---@return number
function Guest.schedule_review(shard, user, ttl_ms)
  local due = Clock.ms + math.min(ttl_ms, Guest.SHORT_ABSENCE_MS)
  UserJob.add(shard, cjson.encode({ guest = user }), due)
  return due
end

--- Makes sure that the guest has a review job. Returns when they were made, or 0 for a guest of version 0.1.0.
---@param shard string
---@param user string
---@param ttl_ms number
---@return number
function Guest.track(shard, user, ttl_ms)
  local record = account_keys(shard, user).record
  local since = tonumber(redis.call('HGET', record, 'since'))
  if since then
    return since
  end
  redis.call('HSET', record, 'since', '0')
  redis.call('PEXPIRE', record, Clock.digits(ttl_ms), 'NX')
  Changes.note(shard, 'users', user)
  if UserJob.due(shard, cjson.encode({ guest = user })) then
    -- Version 0.1.0 wrote no `since`, and added the job only for a guest who owned something.
    redis.call('HSET', record, 'owns', 1)
  else
    Guest.schedule_review(shard, user, ttl_ms)
  end
  return 0
end

--- How long the guest may stay away. `hello` promises this to the client, so `owns` is never cleared.
---@param shard string
---@param user string
---@param ttl_ms number
---@return number
function Guest.longest_absence(shard, user, ttl_ms)
  local record = account_keys(shard, user).record
  if redis.call('HEXISTS', record, 'owns') == 1 then
    return ttl_ms
  end
  local keys = {}
  for index, kind in ipairs(OWNED_KINDS) do
    keys[index] = shard .. ':' .. kind .. ':' .. user
  end
  if redis.call('EXISTS', unpack(keys)) + redis.call('XLEN', shard .. ':inbox:' .. user .. ':box:log') > 0 then
    redis.call('HSET', record, 'owns', 1)
    Changes.note(shard, 'users', user)
    return ttl_ms
  end
  return math.min(ttl_ms, Guest.SHORT_ABSENCE_MS)
end
