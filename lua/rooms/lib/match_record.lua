-- A match's own record, which outlives its players and its room so that its result can always be posted.
--   <bucket>:match:<id>  the record, as JSON
--   <bucket>:matches     ZSet: each match in play whose room has ended -> when it times out
-- A record has:
--   id, room       the match's id, and its room's
--   state          `open`, or how the match ended: `finished` by the backend, `host`, `timeout`, `unassigned` or
--                  `server_lost`
--   started        when it began
--   roster         the players with whom it started, and then those who joined late: `RosterEntry` in Rust,
--                  and `deserted_at` with `deserted`
--   queue          for a match that a queue made: its name, region and rating
--   server         the id of its game server, if that is from a pool; lua/servers adds fields of its own
--   ranks, rated, ratings  while the backend's result is taken: as in post_result.lua
--   starters       how many it started with, once anybody has entered it since
--   last           the room as it was last seen, without members
--   player_hosted  whether a player runs it
--   keep_ms        how long the record stays after the match ends
--   entries        while a queue's match is starting, the queue entries that it was made from
-- include: lib/clock, lib/version, seats/lib/group, rooms/lib/match_keys, rooms/lib/room

local MatchRecord = { roomless = KEYS[1] .. ':matches', KEEP_MS = 86400000, BRIEF_KEEP_MS = 600000 }

---@param id string
---@return table?
function MatchRecord.load(id)
  local stored = redis.call('GET', MatchKeys.record(id))
  return stored and cjson.decode(stored) or nil
end

---@param record table
---@param user string
---@return table? entry
---@return boolean? joined_late
function MatchRecord.roster_entry(record, user)
  for index, player in ipairs(record.roster) do
    if player.id == user then
      return player, index > (record.starters or #record.roster)
    end
  end
end

--- Changes whenever the roster does in a way that matters to ratings.
---@param record table
---@return string
function MatchRecord.stamp(record)
  local parts = {}
  for index, player in ipairs(record.roster) do
    parts[index] = (player.deserted and '-' or '+') .. player.id
  end
  return redis.sha1hex(table.concat(parts, '\n'))
end

--- A member, as a roster has them.
---@param member table
---@return table
function MatchRecord.new_entry(member)
  return {
    id = member.id, name = member.name, team = member.team, left = false, role = member.role, rating = member.rating,
    party = member.party,
  }
end

--- Whether the user has played in the room's match, and so could come back to it.
---@param room table
---@param user string
---@return boolean
function MatchRecord.has_played(room, user)
  local record = room.state == 'playing' and MatchRecord.load(room.match)
  return record and MatchRecord.roster_entry(record, user) ~= nil or false
end

--- The record of the match that the room is in, with its leavers marked. Made from the members if there is none yet.
---@param room table
---@return table
function MatchRecord.of(room)
  local record, seated = MatchRecord.load(room.match), {}
  if not record then
    record = { id = room.match, room = room.id, state = 'open', started = Clock.ms, roster = {} }
    for index, member in ipairs(Group.players(room)) do
      record.roster[index] = MatchRecord.new_entry(member)
    end
    record.queue = room.queue and { name = room.queue.name, region = room.queue.region, rating = room.queue.rating }
  end
  for _, member in ipairs(Group.players(room)) do
    seated[member.id] = true
  end
  for _, player in ipairs(record.roster) do
    player.left = not seated[player.id]
  end
  local last = Room.view(room)
  last.members, last.host, last.match, last.relay, last.state = nil, nil, nil, nil, 'waiting'
  last.spectators, last.backfill = nil, nil
  record.last, record.player_hosted, record.server = last, room.player_hosted, room.server
  -- A player can begin matches at will, so only one that a game server plays is kept for long.
  local has_server = room.state == 'playing' and not room.player_hosted
  record.keep_ms = has_server and MatchRecord.KEEP_MS or MatchRecord.BRIEF_KEEP_MS
  return record
end

---@param record table
---@param ends number? when it times out, if it is open
function MatchRecord.store(record, ends)
  local ttl_ms = math.max((ends or 0) - Clock.ms, 0) + record.keep_ms
  redis.call('SET', MatchKeys.record(record.id), cjson.encode(record), 'PX', Clock.digits(ttl_ms))
  if record.server then
    -- Wakes a game server that waits for news of its match.
    redis.call('SPUBLISH', MatchKeys.record(record.id), '')
  end
end

--- Keeps the roster only while a result may still come.
---@param record table
---@param state 'finished'|'host'|'timeout'|'unassigned'|'server_lost'
function MatchRecord.close(record, state)
  record.state, record.entries, record.ranks, record.rated, record.ratings = state, nil, nil, nil, nil
  if state == 'finished' or state == 'unassigned' then
    record.roster, record.last = nil, nil
  end
  redis.call('ZREM', MatchRecord.roomless, record.id)
  MatchRecord.store(record, nil)
end

--- Stands in for the match's room, once that has ended, in an event.
---@param record table
---@return table
function MatchRecord.last_room(record)
  local last = record.last
  last.version = Version.after(last.version + 1)
  return setmetatable({ members = {}, players = 0, password = last.has_password or nil }, { __index = last })
end
