-- The host starts a match: at once where it is relayed or has an address, else by asking the backend for one.
-- Key: the bucket. Result: the room's snapshot.
-- Publishes the room and its listing; emits room.started or room.starting.
-- include: lib/request, seats/lib/act, seats/lib/group, rooms/lib/act, rooms/lib/check, rooms/lib/match

---@class Request
---@field match string a new id
---@field address? string
---@field relay boolean

---@param room table
---@return table?
local function unless_ready(room)
  if room.players < room.min_players then
    return Reply.refuse('not_ready', 'the room needs ' .. room.min_players .. ' players', 'too_few_players')
  end
  for _, member in ipairs(Group.players(room)) do
    if not member.connected then
      return Reply.refuse_because_of(member, 'not_ready', 'is not connected', 'user_not_connected')
    elseif not member.ready and member.id ~= room.host then
      return Reply.refuse_because_of(member, 'not_ready', 'is not ready', 'user_not_ready')
    end
  end
end

return Act.run(true, function(room)
  local by_players = Request.address and 'address' or Request.relay and 'relay'
  local refusal = Check.unless_waiting(room)
    or by_players and room.lease_ends
      and Reply.refuse('forbidden', by_players .. ': this room belongs to a game server', 'server_room')
    or unless_ready(room)
  if refusal then
    return refusal
  end
  room.match, room.player_hosted, room.holds = Request.match, by_players and true or nil, nil
  room.relay = Request.relay or nil
  local address = Request.address or room.server_address
  if address or room.relay then
    return Match.play(room, address)
  end
  Match.start(room)
end)
