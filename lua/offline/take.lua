-- Closes a user's open batch if it is due, and gives it. After a crash it gives the same batch again.
-- Key: the user's shard.
-- Result: batch (since, taken, entries), unless none is due; is_seen, if the user has been online since; is_banned.
-- include: lib/clock, lib/guard, lib/request, offline/lib/missed, sanctions/lib/restrictions
-- flags: allow-oom

---@class Request
---@field user string

local shard, user = KEYS[1], Request.user
local record = Missed.load(shard, user)
if not record.closed and record.open and Missed.due(record) <= Clock.ms then
  record.open.taken = Clock.ms
  record.closed, record.open = record.open, nil
  Missed.store(shard, user, record)
end
local batch = record.closed
if not batch then
  Missed.settle(shard, user, record)
  return Reply.ok({})
end

---@param entry Missed.Entry
---@return boolean
local function still_counts(entry)
  if not entry.sender then
    return true
  elseif entry.kind == 'friend_request' then
    return redis.call('ZSCORE', shard .. ':incoming:' .. user, entry.sender) ~= false
  end
  return not redis.call('ZSCORE', shard .. ':blocks:' .. user, entry.sender)
end

local entries = {}
for _, entry in ipairs(batch.entries) do
  if still_counts(entry) then
    entries[#entries + 1] = entry
  end
end
return Reply.ok({
  batch = { since = batch.since, taken = batch.taken, entries = Reply.list(entries) },
  is_seen = Missed.was_online(shard, user, batch.since),
  is_banned = Restrictions.ban(shard, user) ~= nil,
})
