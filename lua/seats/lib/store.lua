-- Stores and publishes groups. Snapshots are published on a channel that is named as the group's Hash.
-- include: lib/clock, lib/request, lib/version, seats/lib/deadline, seats/lib/group, seats/lib/kind, seats/lib/roster

---@class Request
---@field known_version? integer the latest version that the node has seen

local Store = {}

--- What nodes are told of a group. `src/features/seats/snapshot.rs` has the format.
---@param group table
---@return string
function Store.snapshot(group)
  local loaded = group.loaded
  if not loaded.snapshot then
    local version = group.ended and '' or Clock.digits(group.version)
    loaded.snapshot = group.id .. ' ' .. version .. ' ' .. Clock.digits(group.joins) .. '\n' .. loaded.fields .. '\n'
      .. loaded.departed .. loaded.roster
  end
  return loaded.snapshot
end

--- Adds the loaded members who have changed to `writes`, and deletes those who have gone.
---@param group table
---@param writes string[]
---@return table[] changed in order of joining
function Store.write_members(group, writes)
  local stored, changed = group.loaded.stored.by_user, {}
  for user, member in pairs(group.loaded.by_user) do
    local encoded = member and cjson.encode(member) or nil
    if encoded and encoded ~= stored[user] then
      writes[#writes + 1], writes[#writes + 2], changed[#changed + 1] = 'member:' .. user, encoded, member
    elseif not encoded and stored[user] then
      redis.call('HDEL', Group.key(group.id), 'member:' .. user)
    end
    stored[user] = encoded
  end
  return changed
end

---@param group table
---@param changed table[]
function Store.update_roster(group, changed)
  local loaded = group.loaded
  if group.members then
    loaded.roster = Roster.of(group.members)
    return
  end
  if changed[2] then
    table.sort(changed, function(a, b)
      return a.order < b.order
    end)
  end
  for _, member in ipairs(changed) do
    loaded.roster = Roster.replace(loaded.roster, member.id, Roster.line(member))
  end
end

--- Stores a group without telling its members, for changes that they cannot see.
---@param group table
---@param is_visible boolean? for `commit`
function Store.save(group, is_visible)
  local key, loaded, stored = Group.key(group.id), group.loaded, group.loaded.stored
  loaded.restores = loaded.restores or group.members ~= nil
  local listing = Kind.listing(group)
  loaded.fields, loaded.snapshot = Group.encode(group), nil
  local writes = { 'room', loaded.fields, 'version', Clock.digits(group.version), listing and 'listing', listing }
  local changed = Store.write_members(group, writes)
  if is_visible then
    Store.update_roster(group, changed)
  end
  if loaded.roster ~= stored.roster then
    writes[#writes + 1], writes[#writes + 2], stored.roster = 'roster', loaded.roster, loaded.roster
  end
  if loaded.departed ~= stored.departed then
    writes[#writes + 1], writes[#writes + 2], stored.departed = 'departed', loaded.departed, loaded.departed
  end
  redis.call('HSET', key, unpack(writes))
  local due = Clock.digits(Deadline.earliest(group))
  if loaded.restores then
    redis.call('PEXPIRE', key, Clock.jitter(Group.TTL_MS))
    if group.has_shared_state then
      redis.call('PEXPIRE', key .. ':shared', Clock.jitter(Group.TTL_MS))
    end
  end
  if group.members then
    redis.call('ZADD', Group.due, due, group.id)
  else
    -- A member who is not loaded may have an earlier deadline.
    redis.call('ZADD', Group.due, 'LT', due, group.id)
  end
  Kind.after_store(group, listing)
end

--- Stores a group under a new version, and publishes it.
---@param group table
function Store.commit(group)
  group.version = Version.after(math.max(group.version, Request.known_version or 0))
  Store.save(group, true)
  redis.call('SPUBLISH', Group.key(group.id), Store.snapshot(group))
end

--- Deletes a group with its invitations and shared state, and publishes its end. The caller updates the kind's indexes.
---@param group table
---@param last_fields table? what nodes must know of how it ended
function Store.delete(group, last_fields)
  local key, loaded = Group.key(group.id), group.loaded
  group.ended, loaded.snapshot, loaded.roster = true, nil, ''
  loaded.fields = last_fields and cjson.encode(last_fields) or '{}'
  redis.call('DEL', key, key .. ':invited', key .. ':shared')
  redis.call('ZREM', Group.due, group.id)
  redis.call('SPUBLISH', key, Store.snapshot(group))
end
