-- Replaces some of a room's fields, for its host or the backend. The backend's update also renews a game server's room.
-- Key: the bucket. Result: the room's snapshot. Publishes the room and its listing, if anything changed.
-- include: lib/clock, lib/request, seats/lib/act, seats/lib/group, seats/lib/invitation, seats/lib/store, rooms/lib/act
-- include: rooms/lib/check

---@alias Settings {name: string?, capacity: integer?, meta: string?, data: string?, visibility: string?,
--- locked: boolean?, late_join: boolean?, spectator_seats: integer?, location: string?}

---@class Request
---@field set Settings
---@field password? string its digest, or '' to clear it
---@field if_version? integer
---@field max_seats? integer the bucket's limit on players and spectators together
---@field lease_ms? integer
---@field address? string

local MAX_SEATS = 100

local set = Request.set

---@return boolean
local function sets_only_the_lock()
  return next(set) == 'locked' and next(set, 'locked') == nil and not Request.password
end

---@param room table
---@return table?
local function obstacle(room)
  local capacity, spectator_seats = set.capacity or room.capacity, set.spectator_seats or room.spectator_seats or 0
  local seats, field = capacity + spectator_seats, set.spectator_seats and 'spectators' or 'capacity'
  if Request.user and room.lease_ends then
    return Reply.refuse(
      'forbidden', 'this room belongs to a game server, and only the backend may change it', 'server_room'
    )
  elseif (Request.lease_ms or Request.address) and not room.lease_ends then
    return Reply.refuse('conflict', 'only a room that the API created has ttl_ms and address', 'not_server_room')
  elseif Request.if_version and Request.if_version ~= room.version then
    return Reply.refuse(
      'conflict', 'if_version: the room is now at version ' .. Clock.digits(room.version), 'room_changed'
    )
  elseif room.teams and capacity ~= room.capacity then
    return Reply.refuse('bad_request', 'capacity: must stay the sum of the team sizes', 'teams_mismatch')
  elseif capacity < room.players then
    return Reply.refuse('conflict', 'capacity: the room has ' .. room.players .. ' members', 'capacity_below_members')
  elseif capacity < room.min_players then
    return Reply.refuse(
      'bad_request', 'capacity: must be at least min_players, ' .. room.min_players, 'capacity_below_min_players'
    )
  elseif spectator_seats < (room.spectating or 0) then
    return Reply.refuse('conflict', 'spectators: the room has ' .. room.spectating, 'capacity_below_members')
  elseif seats > MAX_SEATS then
    local rule = ': capacity and spectators together must not exceed ' .. MAX_SEATS
    return Reply.refuse('bad_request', field .. rule, 'capacity_too_large')
  elseif seats > math.max(Request.max_seats or MAX_SEATS, Check.seats(room)) then
    local rule = ': capacity and spectators together must not exceed ' .. Request.max_seats .. ' in this bucket'
    return Reply.refuse('forbidden', field .. rule, 'capacity_too_large')
  end
  for _, member in ipairs(seats > Check.seats(room) and Group.members(room) or {}) do
    if not Check.data_fits(member.id, member.data or '', seats) then
      return Reply.refuse('conflict', field .. ': ' .. Check.DATA_RULE, 'capacity_too_large')
    end
  end
  return Request.user and not (room.player_hosted and sets_only_the_lock()) and Check.unless_waiting(room) or nil
end

return Act.run(true, function(room)
  local refusal = obstacle(room)
  if refusal then
    return refusal
  end
  local changed = {}
  for field, value in pairs(set) do
    changed[field], room[field] = room[field] ~= value or nil, value
  end
  if room.location == '' then
    room.location = nil
  end
  if Request.user and not room.authors then
    -- Version 0.1.0 made the room, and its host is the likeliest author.
    room.authors = { name = Request.user, meta = Request.user, data = Request.user }
  end
  for _, field in ipairs(room.authors and { 'name', 'meta', 'data', 'location' } or {}) do
    if changed[field] then
      room.authors[field] = Request.user
    end
  end
  if Request.password and Request.password ~= (room.password or '') then
    changed.password, room.password, room.holds = true, Request.password ~= '' and Request.password or nil, nil
    redis.call('DEL', Invitation.key(room))
  end
  if changed.meta or changed.data then
    for _, member in ipairs(Group.members(room)) do
      member.ready = false
    end
  end
  if changed.late_join then
    -- Seats that were kept may now have deadlines, and a store schedules only those of loaded members.
    Group.members(room)
  end
  if changed.meta or changed.name then
    -- Whoever checked the room against a filter must check again.
    room.edited, room.traits = Clock.ms, nil
  end
  if room.lease_ends then
    room.lease_ms, room.server_address = Request.lease_ms or room.lease_ms, Request.address or room.server_address
    room.lease_ends, room.reprieved = Clock.ms + room.lease_ms, nil
  end
  if next(changed) or Request.user then
    Store.commit(room)
  else
    Store.save(room)
  end
end)
