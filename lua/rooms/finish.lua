-- The host ends a match that a player runs, which returns the room to waiting.
-- Key: the bucket. Result: the room's snapshot. Publishes the room and its listing; emits room.finished.
-- include: lib/request, seats/lib/act, rooms/lib/act, rooms/lib/match
-- flags: allow-oom

return Act.run(true, function(room)
  if not room.player_hosted then
    return Reply.refuse(
      'conflict', 'the room is not playing a match that was started with an address or relay', 'not_player_hosted'
    )
  end
  Match.finish(room, 'host')
end)
