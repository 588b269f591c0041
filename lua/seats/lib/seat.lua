-- Takes and frees seats. These functions change the loaded group, and the caller commits it.
-- include: lib/clock, lib/request, lib/version, seats/lib/group, seats/lib/kind, seats/lib/lease, seats/lib/roster
-- include: seats/lib/store

local Seat = { MAX_DEPARTURES = 16, CHAT_LINGER_MS = 60000 }

--- The seat has no node's lease yet: the user's node takes one when it hears of the seat.
---@param group table
---@param user {id: string, name: string}
---@param team string?
---@param spectator true?
---@return table member
function Seat.take(group, user, team, spectator)
  redis.call('SET', Group.seat_key(user.id), group.id, 'PX', Clock.jitter(Group.TTL_MS))
  local seated = Group.member(group, user.id)
  if seated then
    -- Only the seat's key was lost.
    return seated
  end
  group.joins, group.host = group.joins + 1, group.host or not spectator and user.id or nil
  local member = {
    id = user.id, name = user.name, team = team, ready = false, connected = true, order = group.joins,
    since = Clock.ms, leases = { [Lease.NO_NODE] = Clock.ms + Request.rules.linger_ms },
  }
  member.spectator, group.loaded.by_user[user.id] = spectator, member
  if group.members then
    table.insert(group.members, member)
  end
  Group.count(group, member, 1)
  return member
end

--- Deletes the key of the user's seat, unless it already names another group.
---@param group table
---@param user string
function Seat.delete_key(group, user)
  local key = Group.seat_key(user)
  if group.loaded.found_by == user or redis.call('GET', key) == group.id then
    redis.call('DEL', key)
  end
end

--- Replaces the user's earlier departure, so that one who comes and goes cannot push out the others'. Failing that, a
--- full list loses its oldest.
---@param group table
---@param user string
---@param reason string
function Seat.note_departure(group, user, reason)
  local departed, count = group.loaded.departed, group.departures or 0
  local first = string.find(departed, '[' .. cjson.encode(user) .. ',', 1, true) or count == Seat.MAX_DEPARTURES and 1
  if first then
    departed = string.sub(departed, 1, first - 1) .. string.sub(departed, string.find(departed, '\t', first, true) + 1)
  end
  group.loaded.departed, group.departures = departed .. Group.departure(user, reason), first and count or count + 1
end

--- A host's role goes to the longest-standing player, a connected one if there is any.
---@param group table
---@param user string a member
---@param reason 'left'|'kicked'|'timeout'
function Seat.vacate(group, user, reason)
  local loaded, member = group.loaded, assert(Group.member(group, user))
  loaded.by_user[user], loaded.first_reason = false, loaded.first_reason or reason
  for index, other in ipairs(group.members or {}) do
    if other == member then
      table.remove(group.members, index)
    end
  end
  if not group.members then
    loaded.roster = Roster.replace(loaded.roster, user, '')
  end
  Group.count(group, member, -1)
  Seat.delete_key(group, user)
  Seat.note_departure(group, user, reason)
  if group.host == user then
    local connected, first = Group.senior_members(group)
    group.host = first and (connected or first).id
  end
end

--- A chat outlasts its group a little, for readers who have yet to get its last messages.
---@param group table
---@param name string the chat's name under the group's key
function Seat.expire_chat(group, name)
  local log = Group.key(group.id) .. ':' .. name
  local keys = { log .. ':log', log .. ':head', log .. ':redacted', log .. ':slow' }
  for _, key in ipairs(redis.call('EXISTS', unpack(keys)) > 0 and keys or {}) do
    redis.call('PEXPIRE', key, Seat.CHAT_LINGER_MS, 'LT')
  end
end

--- Ends a group that has a chat, and every seat in it.
---@param group table
function Seat.close_group(group)
  local departed = { group.loaded.departed }
  group.version = Version.after(group.version)
  for index, member in ipairs(Group.members(group)) do
    Seat.delete_key(group, member.id)
    departed[index + 1] = Group.departure(member.id, 'closed')
  end
  group.loaded.departed = table.concat(departed)
  Seat.expire_chat(group, 'chat')
  Kind.forget(group.id)
  Store.delete(group)
end
