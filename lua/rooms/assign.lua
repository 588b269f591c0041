-- The backend gives a starting match its server. Saying so again changes nothing.
-- Key: the bucket. Request: rules, room, nonce?, match, address.
-- Result: the room's snapshot. Publishes the room; emits room.started.

return Act.run(false, function(room)
  local refusal = Match.unless_named(room)
  if refusal then
    return refusal
  elseif room.state == 'starting' then
    Match.play(room, Request.address)
  end
end)
