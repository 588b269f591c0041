-- What can be seen of a user. Batched.
-- Key: the user's shard. Arguments: user; viewers, a line each.
-- Result: shard_version, online, last_seen, name, room, party, status, text, and is_visible: a 1 or 0 for each viewer,
--   or nil if the user hides from nobody.
-- include: lib/batch, lib/guard, lib/version
-- flags: allow-oom

--- As Privacy.allows, in two commands for any number of viewers.
---@param shard string
---@param user string
---@param who string the user's setting
---@param lines string
---@return integer[]
local function visibility(shard, user, who, lines)
  local viewers, is_visible = {}, {}
  for viewer in string.gmatch(lines, '[^\n]+') do
    viewers[#viewers + 1] = viewer
  end
  if viewers[1] then
    local friends = who == 'friends' and redis.call('ZMSCORE', shard .. ':friends:' .. user, unpack(viewers)) or {}
    for index, is_blocked in ipairs(redis.call('ZMSCORE', shard .. ':blocks:' .. user, unpack(viewers))) do
      is_visible[index] = not is_blocked and (who == 'everyone' or friends[index]) and 1 or 0
    end
  end
  return is_visible
end

return Batch.each(function(shard, user, viewers)
  local online, profile = redis.call('ZSCORE', shard .. ':online', user) and 1 or 0, shard .. ':profile:' .. user
  local record = shard .. ':user:' .. user
  local seen, name, room, party = unpack(redis.call('HMGET', record, 'seen', 'name', 'room', 'open_party'))
  local kept_name, status, text, who = unpack(redis.call('HMGET', profile, 'name', 'status', 'text', 'presence'))
  local is_visible = nil
  -- Blocking somebody gives a user a profile, so a user without one needs no look at their blocks.
  if who and who ~= 'everyone' or kept_name and redis.call('EXISTS', shard .. ':blocks:' .. user) == 1 then
    is_visible = visibility(shard, user, who or 'everyone', viewers)
  end
  return { Version.of(shard), online, seen, name or kept_name, room, party, status, text, is_visible or false }
end)
