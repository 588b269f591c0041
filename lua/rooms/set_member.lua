-- Sets a member's ready flag, data or team. The host may set another's team.
-- Key: the bucket. Result: the room's snapshot. Publishes the room.
-- include: lib/each_request, lib/request, seats/lib/act, seats/lib/group, seats/lib/store, rooms/lib/act
-- include: rooms/lib/check, rooms/lib/team

---@class Request
---@field target? string
---@field ready? boolean
---@field data? string
---@field team? string

---@param room table
---@param name string
---@return table?
local function unless_team_has_room(room, name)
  for _, team in ipairs(room.teams or {}) do
    if team.name == name then
      return Team.count(room, name) >= team.size
        and Reply.refuse('team_full', 'team: has no free seat', 'team_full') or nil
    end
  end
  return Reply.refuse('bad_request', 'team: the room has no team of that name', 'no_such_team')
end

---@param room table
---@param for_another boolean
---@return table? refusal
local function change(room, for_another)
  local member = Group.member(room, Request.target or Request.user)
  if not member then
    return Reply.refuse('not_found', 'user: is not in this room', 'user_not_member')
  elseif member.spectator then
    return Check.unless_player(room, member.id)
  elseif for_another and (Request.ready ~= nil or Request.data) then
    return Reply.refuse('forbidden', 'the host may set only the team of another member', 'own_seat_only')
  elseif Request.data and not Check.data_fits(member.id, Request.data, Check.seats(room)) then
    return Reply.refuse('too_large', 'data: ' .. Check.DATA_RULE, 'too_long', { field = 'data' })
  end
  local moves = Request.team ~= nil and Request.team ~= member.team
  local refusal = (for_another or moves or Request.ready ~= nil) and Check.unless_waiting(room)
    or moves and unless_team_has_room(room, Request.team)
  if refusal then
    return refusal
  end
  if moves then
    Group.count_in_team(room, member.team, -1)
    Group.count_in_team(room, Request.team, 1)
    member.team, member.ready = Request.team, false
  end
  if Request.ready ~= nil then
    member.ready = Request.ready
  end
  member.data = Request.data or member.data
  Store.commit(room)
end

return Requests.each(function()
  local for_another = Request.target ~= nil and Request.target ~= Request.user
  return Act.run(for_another, function(room)
    return change(room, for_another)
  end)
end)
