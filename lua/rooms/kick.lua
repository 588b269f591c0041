-- The host ends another member's or a spectator's seat, and bars them from the room.
-- A player who has left the match in play has no seat to end, but can be barred from coming back.
-- Key: the bucket. Result: the room's snapshot. Publishes the room and its listing.
-- include: lib/request, seats/lib/act, seats/lib/group, seats/lib/store, rooms/lib/act, rooms/lib/check
-- include: rooms/lib/lifecycle, rooms/lib/match_record

---@class Request
---@field target string

return Act.run(true, function(room)
  -- Who plays on a game server is not for one of its players to decide.
  local target = Group.member(room, Request.target)
  local may_be_in_match = room.player_hosted or target and target.spectator
  local refusal = room.lease_ends and Reply.refuse('forbidden', 'this room belongs to a game server', 'server_room')
    or not may_be_in_match and Check.unless_waiting(room)
    or Request.target == Request.user and Reply.refuse('bad_request', 'user: to leave, use room.leave', 'yourself')
    or not target and not MatchRecord.has_played(room, Request.target) and Act.unless_member(room, Request.target)
  if refusal then
    return refusal
  end
  if target then
    Lifecycle.vacate(room, Request.target, 'kicked')
  end
  Lifecycle.bar(room, Request.target)
  Store.commit(room)
end)
