-- Returns a room to waiting: the host for a match that a player runs, the backend for any. A repeat changes nothing.
-- Key: the bucket. Request: rules, user?, room?, nonce?; from the backend, match and result?.
-- Result: the room's snapshot. Publishes the room and its listing; emits room.finished.

return Act.run(true, function(room)
  if Request.user and not room.player_hosted then
    return Reply.refuse('conflict', 'the room is not playing a match that was started with an address')
  end
  local refusal = not Request.user and Match.unless_named(room)
  if refusal then
    return refusal
  elseif room.match then
    Match.finish(room, 'finished', Request.result)
  end
end)
