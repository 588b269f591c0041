-- Finds and clears what one user has written in rooms and in their matches' records.
-- include: lib/request, seats/lib/group, rooms/lib/match_keys, rooms/lib/room

---@class Request
---@field author string
---@field needle string text that any JSON with the author's id contains, which spares decoding the rest
---@field after? string where the previous step ended

-- The first steps of many buckets run at once, so those are short.
local Authored = { ROOMS_AT_FIRST = 20, ROOMS_PER_CALL = 200 }

---@param stored string|false
---@return boolean
function Authored.may_mention(stored)
  return stored and string.find(stored, Request.needle, 1, true) ~= nil
end

--- The fields of a room that the user wrote. Version 0.1.0 noted no authors, so there its host is taken for them.
---@param room table
---@return string[]
function Authored.fields(room)
  local is_players = not room.lease_ends and string.sub(room.bucket, 1, 6) ~= 'queue:'
  local fields = {}
  for _, field in ipairs({ 'name', 'meta', 'data', 'location' }) do
    local author = room.authors and room.authors[field] or not room.authors and is_players and room.host
    fields[#fields + 1] = author == Request.author and field or nil
  end
  return fields
end

--- The bucket's name stands in for the room's, which cannot be empty.
---@param room table
---@return boolean whether they had written any
function Authored.clear(room)
  local fields, blanks = Authored.fields(room), { name = room.bucket, meta = '{}' }
  room.authors = room.authors or #fields > 0 and {} or nil
  for _, field in ipairs(fields) do
    room[field], room.authors[field] = blanks[field], nil
  end
  return #fields > 0
end

---@param match string
function Authored.clear_record(match)
  local stored = redis.call('GET', MatchKeys.record(match))
  local record = Authored.may_mention(stored) and cjson.decode(stored)
  if not record or not record.roster then
    return
  end
  for _, player in ipairs(record.roster) do
    if player.id == Request.author then
      player.name, player.rating = 'Erased', nil
    end
  end
  Authored.clear(record.last)
  redis.call('SET', MatchKeys.record(match), cjson.encode(record), 'KEEPTTL')
end

--- Calls `visit` with the id and the stored `room` of some rooms after Request.after. Gives the next `after`, if any.
---@param visit fun(id: string, stored: string)
---@return string?
function Authored.each_room(visit)
  local from = '(' .. (Request.after or '')
  local count = Request.after and Authored.ROOMS_PER_CALL or Authored.ROOMS_AT_FIRST
  local ids = redis.call('ZRANGEBYLEX', Room.all, from, '+', 'LIMIT', 0, count)
  for _, id in ipairs(ids) do
    visit(id, redis.call('HGET', Group.key(id), 'room') or '')
  end
  return ids[count]
end
