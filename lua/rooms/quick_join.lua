-- Seats a user in the first of some rooms that has a seat, or else makes a room.
-- Key: the bucket; <bucket>:quick is a List of the rooms that quick joins have made lately.
-- Result: the room's snapshot, none if there was no seat, or a question about blocks.
-- Publishes and emits as create.lua and join.lua do.
-- include: lib/each_request, lib/request, seats/lib/admission, seats/lib/answer, seats/lib/block_check, lobby/lib/list
-- include: rooms/lib/entrance, rooms/lib/filter, rooms/lib/room, rooms/lib/vacancy

---@class Request
---@field candidates string[]
---@field seen integer when the candidates fitted the filter
---@field min_free integer
---@field state? string
---@field filter? table in canonical form
---@field create? table the new room's fields, with the `traits` that later callers' filters are matched against

local REMEMBERED, REMEMBERED_MS = 50, 60000

return Requests.each(function()
  local early_reply = Admission.precheck(nil)
  if early_reply then
    return early_reply
  end

  local user, party, blocks_nobody = Request.joiner.id, Request.party_members, Request.joiner.blocks_nobody
  for _, other in ipairs(party) do
    blocks_nobody = blocks_nobody and other.blocks_nobody
  end

  --- The reply, unless a block stands between the room's host and those who would join.
  ---@param room table
  ---@return table?
  local function admit_unless_blocked(room)
    local is_welcome, question = BlockCheck.host(room, not blocks_nobody)
    return is_welcome and Entrance.admit(room) or question
  end

  for _, id in ipairs(Request.candidates) do
    local room = Vacancy.open_room(id, user, party, Request)
    local reply = room and admit_unless_blocked(room)
    if reply then
      return reply
    end
  end

  -- Simultaneous callers all searched the list before any of them made a room, and would each make their own.
  local latest = KEYS[1] .. ':quick'
  for _, id in ipairs(redis.call('LRANGE', latest, 0, -1)) do
    local room = Vacancy.open_room(id, user, party, Request)
    local reply = room and Filter.admits(Request.filter, room.traits) and admit_unless_blocked(room)
    if reply then
      return reply
    elseif not room and not List.is_joinable(id) then
      -- A full room must not push out one that still waits for its kind of player.
      redis.call('LREM', latest, 1, id)
    end
  end
  if not Request.create then
    return Answer.of(nil)
  end

  local room = Room.new(Request.create, user)
  local obstacle = Vacancy.obstacle(room, user, party)
  if obstacle then
    return obstacle
  end
  redis.call('RPUSH', latest, room.id)
  redis.call('LTRIM', latest, -REMEMBERED, -1)
  redis.call('PEXPIRE', latest, REMEMBERED_MS)
  return Entrance.admit(room)
end)
