-- Tells a queue's matcher which of its matches want more players.
--   <bucket>:vacancies          Hash: room -> `OpenMatch` of src/features/matchmaking/vacancies.rs, as JSON
--   <bucket>:vacancies-changed  when that last changed
-- While a queue's match is on, its room has `queue`: the queue's name, attributes, region, roles, rating and
-- penalty_ms; terms, a digest of its settings; and team_size, the size that its teams have had. It may also have
-- `backfill`, and `offer` ({id, ends}) while substitutes are asked to accept. Its members have `role`, `rating` and
-- `party`.
-- include: lib/clock, lib/request, seats/lib/group, rooms/lib/match_keys, rooms/lib/team

local Backfill = { vacancies = KEYS[1] .. ':vacancies', changed = KEYS[1] .. ':vacancies-changed' }

function Backfill.note_change()
  redis.call('SET', Backfill.changed, Clock.digits(Clock.us), 'PX', Group.TTL_MS)
end

---@param id string the room's
function Backfill.remove(id)
  if redis.call('HDEL', Backfill.vacancies, id) == 1 then
    Backfill.note_change()
  end
end

--- The room wants no more players, so those whom it has asked get their places back at the matcher's next pass.
---@param room table
function Backfill.stop(room)
  Backfill.remove(room.id)
  if room.offer then
    redis.call('ZADD', MatchKeys.offers, 'XX', 0, room.offer.id)
    room.offer = nil
  end
end

--- Those on the match's roster who have no seat.
---@param room table
---@return string[]
function Backfill.leavers(room)
  local record, leavers = redis.call('GET', MatchKeys.record(room.match)), {}
  for _, player in ipairs(record and cjson.decode(record).roster or {}) do
    leavers[#leavers + 1] = not Group.member(room, player.id) and player.id or nil
  end
  return leavers
end

---@param room table one that has `backfill`
function Backfill.update(room)
  if room.state ~= 'playing' or room.players >= room.capacity or room.locked then
    return Backfill.stop(room)
  end
  local earlier, queue, players = redis.call('HGET', Backfill.vacancies, room.id), room.queue, {}
  for index, member in ipairs(Group.players(room)) do
    players[index] = { id = member.id, team = member.team, role = member.role, rating = member.rating }
  end
  local before = earlier and cjson.decode(earlier)
  local seated_before = before and #(before.players or {})
  -- A small match that was only waiting to grow begins a new wait when it loses a player.
  local is_same_wait = before and (seated_before <= #players or seated_before < before.team_size * #room.teams)
  local summary = cjson.encode({
    room = room.id, match = room.match, since = is_same_wait and before.since or Clock.ms,
    terms = queue.terms, attributes = queue.attributes, region = queue.region, team_size = queue.team_size,
    offered_until = room.offer and room.offer.ends, players = Reply.list(players),
    leavers = Reply.list(Backfill.leavers(room)),
  })
  if summary ~= earlier then
    redis.call('HSET', Backfill.vacancies, room.id, summary)
    Backfill.note_change()
  end
  redis.call('PEXPIRE', Backfill.vacancies, Group.TTL_MS)
end

--- Whether the newcomers only replace players who left, or else leave all teams of one size.
---@param room table
---@param in_team table<string, integer> how many newcomers each team gets
---@return boolean
function Backfill.is_even(room, in_team)
  local smallest, largest, grows = math.huge, 0, false
  for _, team in ipairs(room.teams) do
    local size = Team.count(room, team.name) + (in_team[team.name] or 0)
    smallest, largest = math.min(smallest, size), math.max(largest, size)
    grows = grows or in_team[team.name] ~= nil and size > room.queue.team_size
  end
  return not grows or smallest == largest
end

--- Whether a queue's match has a free seat of the team and role of each newcomer.
---@param room table
---@param newcomers {team: string, role: string?}[]
---@return boolean
function Backfill.has_seats(room, newcomers)
  local roles, in_team, in_role = room.queue.roles or {}, {}, {}
  for _, player in ipairs(room.queue.roles and Group.players(room) or {}) do
    local seat = player.team .. ' ' .. (player.role or '')
    in_role[seat] = (in_role[seat] or 0) + 1
  end
  for _, player in ipairs(newcomers) do
    local team, seat = player.team, player.team .. ' ' .. (player.role or '')
    in_team[team], in_role[seat] = (in_team[team] or 0) + 1, (in_role[seat] or 0) + 1
    if in_team[team] > Team.free(room, team) or in_role[seat] > (roles[player.role or ''] or math.huge) then
      return false
    end
  end
  return Backfill.is_even(room, in_team)
end
