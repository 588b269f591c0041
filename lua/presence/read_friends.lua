-- What can be seen of some users of a shard, from their copies. Batched.
-- Key: the shard. Arguments: users, a line each; a viewer for each user, a line each.
-- Result: for each user, what read_user.lua gives, or nil if there is no copy.
-- include: lib/appearance, lib/batch, lib/clock, lib/guard, lib/version, presence/lib/privacy
-- flags: allow-oom

-- How many more copies this call may write. The whole batch shares it, which bounds the script's time.
local budget = 50

---@param shard string
---@param user string
---@param stored string|false
---@return any[]?
local function copy_of(shard, user, stored)
  local copy = stored and cjson.decode(stored)
  -- Once the record has expired, what was copied from it must not be shown.
  if copy and (copy[7] or math.huge) > Clock.ms then
    return copy
  elseif budget > 0 then
    budget = budget - 1
    return Appearance.write(shard, user)
  end
end

return Batch.each(function(shard, lines, viewers)
  local users, next_viewer, results = {}, string.gmatch(viewers, '[^\n]+'), {}
  for user in string.gmatch(lines, '[^\n]+') do
    users[#users + 1] = user
  end
  local version, leases = Version.of(shard), redis.call('ZMSCORE', shard .. ':online', unpack(users))
  for index, stored in ipairs(redis.call('HMGET', Appearance.key(shard), unpack(users))) do
    local user, viewer = users[index], next_viewer()
    local copy = copy_of(shard, user, stored)
    results[index] = false
    if copy then
      local hides, seen, name, room, status, text, _, party = unpack(copy)
      local is_visible = hides and { Privacy.allows(shard, user, viewer, 'presence') and 1 or 0 }
      results[index] = { version, leases[index] and 1 or 0, seen, name, room, party or false, status, text, is_visible }
    end
  end
  return results
end)
