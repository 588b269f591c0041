-- The host ends another member's or a spectator's seat, and bars them from the room.
-- Key: the bucket. Result: the room's snapshot. Publishes the room and its listing.
-- include: lib/request, seats/lib/act, seats/lib/group, seats/lib/store, rooms/lib/act, rooms/lib/check
-- include: rooms/lib/lifecycle

---@class Request
---@field target string

local MAX_KICKED = 200

return Act.run(true, function(room)
  -- Who plays on a game server is not for one of its players to decide.
  local target = Group.member(room, Request.target)
  local may_be_in_match = room.player_hosted or target and target.spectator
  local refusal = room.lease_ends and Reply.refuse('forbidden', 'this room belongs to a game server', 'server_room')
    or not may_be_in_match and Check.unless_waiting(room)
    or Request.target == Request.user and Reply.refuse('bad_request', 'user: to leave, use room.leave', 'yourself')
    or Act.unless_member(room, Request.target)
  if refusal then
    return refusal
  end
  Lifecycle.vacate(room, Request.target, 'kicked')
  room.kicked = room.kicked or {}
  table.insert(room.kicked, Request.target)
  if #room.kicked > MAX_KICKED then
    table.remove(room.kicked, 1)
  end
  Store.commit(room)
end)
