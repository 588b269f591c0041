-- Getting into a room. The caller has claimed the user's pointer for this bucket until Request.deadline.

local Entry = {}

--- The reply, if the request is settled before any room is looked at.
---@param wanted string? the room that was asked for
---@return table?
function Entry.precheck(wanted)
  local room, member = Room.of(Request.user.id)
  local earlier = Nonce.recall()
  if room and member and room.id == (earlier or wanted) then
    if Seat.connect(member) then
      Room.commit(room)
    else
      Room.store(room)
    end
    return Event.reply(room)
  elseif earlier then
    return Reply.refuse('conflict', 'nonce: this request succeeded before, and its seat has since ended')
  elseif room then
    return Reply.refuse('already_in_room', 'leave the room that you are in first')
  elseif Clock.ms > Request.deadline then
    -- By now the pointer may have been claimed for another bucket.
    return Reply.refuse('unavailable', 'Redis was too slow to give the seat; retry with the same nonce')
  end
end

--- The seats that `user` could take: those that are neither taken nor held for somebody else.
---@param room table
---@param user string
---@return integer
function Entry.free_seats(room, user)
  local free = room.capacity - #room.members
  local held = 0
  for holder, ends in pairs(room.holds) do
    if ends <= Clock.ms then
      room.holds[holder] = nil
    elseif holder ~= user then
      held = held + 1
    end
  end
  return math.max(free - held, room.holds[user] and math.min(free, 1) or 0)
end

--- Why `user` cannot join, passwords aside.
---@param room table
---@param user string
---@return table?
function Entry.obstacle(room, user)
  for _, kicked in ipairs(room.kicked) do
    if kicked == user then
      return Reply.refuse('forbidden', 'you were kicked from this room')
    end
  end
  if room.locked or room.state ~= 'waiting' then
    return Reply.refuse('room_locked', room.locked and 'the room is locked' or 'the room is in a match')
  elseif Entry.free_seats(room, user) < 1 then
    return Reply.refuse('room_full', 'every seat is taken or held')
  end
end

--- A listed room that `user` can join without a password, and that still fits a filter checked at Request.seen.
---@param id string
---@param user string
---@return table?
function Entry.open_room(id, user)
  local room = redis.call('ZSCORE', List.rank, id) and Room.load(id)
  if room and not room.password and not Entry.obstacle(room, user) and not Room.member(room, user) then
    return room.capacity - #room.members >= Request.min_free and (room.edited or 0) < Request.seen and room or nil
  end
end

--- Ends the user's hold in this bucket, unless it is in `keep`.
---@param user string
---@param keep string
function Entry.release_hold(user, keep)
  local id = redis.call('GETDEL', KEYS[1] .. ':hold:' .. user)
  local room = id and id ~= keep and Room.load(id)
  if room then
    room.holds[user] = nil
    Room.store(room)
  end
end

--- A room from Request.create, not yet stored.
---@return table
function Entry.new_room()
  local room = Request.create
  room.state, room.locked, room.created, room.version, room.joins = 'waiting', false, Clock.ms, 0, 0
  room.members, room.holds, room.kicked, room.departed, room.loaded = {}, {}, {}, {}, { fields = {} }
  room.lease_ends = room.lease_ms and Clock.ms + room.lease_ms
  return room
end

--- Seats the user, if there is one, and commits.
---@param room table
---@return table
function Entry.admit(room)
  local is_new = room.version == 0
  if Request.user then
    Entry.release_hold(Request.user.id, room.id)
    Seat.take(room, Request.user)
  end
  Room.commit(room)
  Nonce.record(room.id)
  if is_new then
    Event.emit('room.created', room)
  end
  return Event.reply(room)
end
