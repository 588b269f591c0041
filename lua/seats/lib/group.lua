-- Loads groups. A group is a set of seats: a room, a party or a queue entry. KEYS[1] is its bucket:
--   <bucket>:seat:<user>  the id of the user's group in this bucket
--   <bucket>:due          ZSet: group id -> when the sweeper must next look at the group
--   <bucket>:room:<id>    Hash:
--     room           the group's own fields, as JSON
--     member:<user>  a member, as JSON
--     roster         see roster.lua
--     departed       the latest departures, each `[user, reason]` as JSON and then a tab
--     version        for nodes to poll
--     listing        a room's row in its list
-- A member with `spectator` has a seat but is never the host. `spectating` counts those, and `players` the others.
-- A script loads only the members that it asks for, so that a change to one costs the same in a group of any size.
-- include: lib/clock, lib/request, seats/lib/kind, seats/lib/roster

--- `Rules` in src/features/seats/scripts.rs explains each.
---@alias Rules {node: string, timeout_ms: integer, slack_ms: integer, linger_ms: integer, grace_ms: integer}

---@class Request
---@field rules Rules
---@field cached_group? string the group in which the node last saw the user

-- The first renewal comes early, to restore what a failover lost of the keys that a new group has in other slots.
local Group = { TTL_MS = 21600000, FIRST_RENEWAL_MS = 60000, RENEWAL_MS = 600000, due = KEYS[1] .. ':due' }

---@param id string
---@return string
function Group.key(id)
  return KEYS[1] .. ':room:' .. id
end

---@param user string
---@return string
function Group.seat_key(user)
  return KEYS[1] .. ':seat:' .. user
end

---@param user string
---@param reason string
---@return string
function Group.departure(user, reason)
  return cjson.encode({ user, reason }) .. '\t'
end

--- Besides its stored fields, a group has `members` once all are loaded, and `loaded`:
---   fields, roster, departed  the text of those Hash fields
---   stored                    the last two as Redis has them, and each loaded member's JSON by user
---   by_user                   the members who are loaded, and false for a user who is not one
---   found_by                  the user whose seat key led here
---   first_reason              why the first member to go in this script went
---   restores                  whether a store renews the TTL and writes every index again, in case one was lost;
---                             it does once all members are loaded
---   snapshot                  once it has been put together
---@param fields string?
---@param roster string?
---@param departed string?
---@return table
function Group.loaded(fields, roster, departed)
  return {
    fields = fields, roster = roster or '', departed = departed or '', by_user = {},
    stored = { roster = roster, departed = departed or '', by_user = {} },
    -- These size the table for what is set later, since growing it is slow.
    found_by = false, first_reason = false, restores = false, snapshot = false, row = false, is_listed = false,
    is_row_new = false,
  }
end

--- Makes a group that Redis does not have of these fields, without members.
---@param group table
---@return table
function Group.empty(group)
  group.players, group.team_counts, group.departures, group.departed = 0, nil, nil, nil
  group.renews, group.members, group.loaded = Clock.ms + Group.FIRST_RENEWAL_MS, {}, Group.loaded()
  return group
end

--- Stands for a group that has gone, in an answer.
---@param id string
---@return table
function Group.ended(id)
  return { id = id, ended = true, joins = 0, loaded = Group.loaded(Kind.last_fields(id) or '{}') }
end

--- Completes the fields that the node sent for a new group. The caller commits it.
---@param group table
---@return table
function Group.new(group)
  group.version, group.joins, group.created = 0, 0, Clock.ms
  return Group.empty(group)
end

---@param group table
---@param user string?
---@return table? member
function Group.member(group, user)
  local loaded = group.loaded
  local member = loaded.by_user[user]
  if member == nil and user and not group.members then
    local stored = redis.call('HGET', Group.key(group.id), 'member:' .. user)
    member = stored and cjson.decode(stored)
    loaded.by_user[user], loaded.stored.by_user[user] = member, stored or nil
  end
  return member or nil
end

--- A member who is only read. A store need not encode them again.
---@param group table
---@param user string?
---@return table? member
function Group.peek(group, user)
  if not user or group.members or group.loaded.by_user[user] ~= nil then
    return Group.member(group, user)
  end
  local stored = redis.call('HGET', Group.key(group.id), 'member:' .. user)
  return stored and cjson.decode(stored) or nil
end

--- How many seats are taken.
---@param group table
---@return integer
function Group.size(group)
  return group.players + (group.spectating or 0)
end

--- Every member, spectators included, in order of joining.
---@param group table
---@return table[]
function Group.members(group)
  if group.members then
    return group.members
  end
  local loaded, members = group.loaded, {}
  local fields = (group.players ~= 0 or group.spectating) and redis.call('HGETALL', Group.key(group.id)) or {}
  for index = 1, #fields, 2 do
    local user = string.match(fields[index], '^member:(.*)')
    if user and loaded.by_user[user] == nil then
      loaded.by_user[user], loaded.stored.by_user[user] = cjson.decode(fields[index + 1]), fields[index + 1]
    end
  end
  for _, member in pairs(loaded.by_user) do
    members[#members + 1] = member or nil
  end
  table.sort(members, function(a, b)
    return a.order < b.order
  end)
  group.members = members
  return members
end

--- The members who are not spectators, in order of joining.
---@param group table
---@return table[]
function Group.players(group)
  if not group.spectating then
    return Group.members(group)
  end
  local players = {}
  for _, member in ipairs(Group.members(group)) do
    players[#players + 1] = not member.spectator and member or nil
  end
  return players
end

--- The longest-standing player who is connected, and the longest-standing of all.
---@param group table
---@return table? connected
---@return table? first
function Group.senior_members(group)
  local players = group.members and Group.players(group) or {}
  local first = players[1]
  for _, member in ipairs(players) do
    if member.connected then
      return member, first
    end
  end
  for line in string.gmatch(group.members and '' or group.loaded.roster, '[^\n]+') do
    local member = Group.member(group, cjson.decode(line)[1])
    if member and not member.spectator then
      first = first or member
      if member.connected then
        return member, first
      end
    end
  end
  return nil, first
end

--- Counts a member into a team, or out of it.
---@param group table
---@param team string?
---@param change integer
function Group.count_in_team(group, team, change)
  if team then
    group.team_counts = group.team_counts or {}
    group.team_counts[team] = (group.team_counts[team] or 0) + change
  end
end

--- Counts a member into the group, or out of it.
---@param group table
---@param member table
---@param change integer
function Group.count(group, member, change)
  if member.spectator then
    local spectating = (group.spectating or 0) + change
    group.spectating = spectating > 0 and spectating or nil
  else
    group.players = group.players + change
    Group.count_in_team(group, member.team, change)
  end
end

--- The group's own fields as JSON.
---@param group table
---@return string
function Group.encode(group)
  local members, loaded = group.members, group.loaded
  group.members, group.loaded = nil, nil
  local fields = cjson.encode(group)
  group.members, group.loaded = members, loaded
  return fields
end

--- Adds what format 1 did not store. The group's next store writes it.
---@param group table
function Group.upgrade(group)
  local departed = {}
  for index, departure in ipairs(group.departed or {}) do
    departed[index] = Group.departure(departure.user, departure.reason)
  end
  group.players, group.team_counts, group.departed, group.renewed = nil, nil, nil, nil
  group.players, group.departures, group.renews = #Group.members(group), #departed, Clock.ms
  group.has_password = group.password ~= nil
  for _, member in ipairs(group.members) do
    Group.count_in_team(group, member.team, 1)
  end
  local loaded = group.loaded
  loaded.fields, loaded.roster, loaded.departed = Group.encode(group), Roster.of(group.members), table.concat(departed)
end

---@param id string
---@return table?
function Group.load(id)
  local fields, roster, departed = unpack(redis.call('HMGET', Group.key(id), 'room', 'roster', 'departed'))
  if not fields then
    Kind.forget(id)
    redis.call('ZREM', Group.due, id)
    return nil
  end
  local group = cjson.decode(fields)
  group.loaded = Group.loaded(fields, roster or nil, departed or nil)
  if not roster then
    Group.upgrade(group)
  elseif roster == '' then
    group.members = {}
  end
  Kind.after_load(group)
  return group
end

--- The group in this bucket where `user` has a seat. If the seat's key was lost, Request.cached_group restores it.
---@param user string
---@return table? group
---@return table? member
function Group.of(user)
  local id = redis.call('GET', Group.seat_key(user))
  local group = (id or Request.cached_group) and Group.load(id or Request.cached_group)
  local member = group and Group.member(group, user)
  if group and member then
    if not id then
      redis.call('SET', Group.seat_key(user), Request.cached_group, 'PX', Group.TTL_MS)
    end
    group.loaded.found_by = user
    return group, member
  end
end
