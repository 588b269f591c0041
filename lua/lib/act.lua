-- What every op on an existing room starts and ends with.
-- Request.user acts on their own room; with no user, the backend acts on Request.room.

local Act = {}

---@param only_host boolean
---@return table? room
---@return table? refusal
function Act.find(only_host)
  if not Request.user then
    local room = Room.load(Request.room)
    return room, not room and Reply.refuse('not_found', 'there is no such room') or nil
  end
  local room = Room.of(Request.user)
  if Request.room and Request.room ~= (room and room.id) then
    return nil, Reply.refuse('conflict', 'room: you are not in that room')
  elseif not room then
    return nil, Reply.refuse('not_found', 'you are not in a room')
  elseif only_host and room.host ~= Request.user then
    return nil, Reply.refuse('forbidden', 'only the host may do this')
  end
  return room
end

--- Runs `change`, which refuses or else commits the room, unless the nonce shows that it has run.
---@param only_host boolean
---@param change fun(room: table): table?
---@return table
function Act.run(only_host, change)
  local earlier = Nonce.recall()
  if earlier then
    return Event.reply(Room.load(earlier) or { id = earlier, ended = true, departed = {} })
  end
  local room, refusal = Act.find(only_host)
  refusal = refusal or room and change(room)
  if refusal or not room then
    return refusal --[[@as table]]
  end
  Nonce.record(room.id)
  return Event.reply(room)
end

---@param room table
---@return table?
function Act.unless_waiting(room)
  return room.state ~= 'waiting' and Reply.refuse('conflict', 'the room is ' .. room.state) or nil
end
