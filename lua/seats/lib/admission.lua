-- Seats a user, alone or with their party: either all get seats, or nobody does.
-- The node has claimed the seat location of each of them for this bucket, until their `deadline`.
-- include: lib/clock, lib/nonce, lib/request, seats/lib/answer, seats/lib/group, seats/lib/kind, seats/lib/lease
-- include: seats/lib/seat, seats/lib/store

--- `deadline` is 0 if nothing was claimed, because the user seemed to have a seat here already.
---@alias Joiner {id: string, name: string, deadline: integer, blocks_nobody: boolean}

---@class Request
---@field joiner Joiner
---@field party_members Joiner[]
---@field spectate? true whether they ask for spectators' seats
---@field is_rehearsal? true the joiner has a seat, and is only told why they would be refused if they had none
---@field traits? string stored with the joiner's seat, for the kind's own use

local Admission = {}

--- The reply, if the request is settled before any group is looked at: it is a repeat, or somebody has a seat.
---@param wanted string? the group that was asked for
---@return table?
function Admission.precheck(wanted)
  if Request.is_rehearsal then
    return nil
  end
  local group, member = Group.of(Request.joiner.id)
  local earlier, deadline = Nonce.recall(), Request.joiner.deadline
  if group and member and group.id == (earlier or wanted) and member.spectator == Request.spectate then
    if Lease.take(group, member) then
      Store.commit(group)
    else
      Store.save(group)
    end
    return Answer.of(group)
  elseif earlier then
    return Reply.refuse('conflict', 'nonce: this request succeeded before, and its seat has since ended', 'seat_ended')
  elseif group or deadline == 0 then
    return Kind.refuse_second_seat(group, nil)
  end
  for _, other in ipairs(Request.party_members) do
    local theirs = Group.of(other.id)
    if theirs then
      return Kind.refuse_second_seat(theirs, other)
    end
    deadline = math.min(deadline, other.deadline)
  end
  if Clock.ms > deadline then
    -- By now a seat location may have been claimed for another bucket.
    return Reply.refuse('unavailable', 'Redis was too slow to give the seat; retry with the same nonce')
  end
end

--- The reply, if the joiner had a seat in this group all along and only the seat's key was lost.
---@param group table
---@return table?
function Admission.rejoin(group)
  if not Request.is_rehearsal and Group.member(group, Request.joiner.id) then
    redis.call('SET', Group.seat_key(Request.joiner.id), group.id, 'PX', Group.TTL_MS)
    return Admission.precheck(group.id)
  end
end

--- Seats the joiner and their party, and commits.
---@param group table
---@param team string?
function Admission.admit(group, team)
  local member = Seat.take(group, Request.joiner, team, Request.spectate)
  member.traits, member.blocks_nobody = Request.traits, Request.joiner.blocks_nobody or nil
  Lease.take(group, member)
  for _, other in ipairs(Request.party_members) do
    Seat.take(group, other, team, Request.spectate).blocks_nobody = other.blocks_nobody or nil
  end
  Store.commit(group)
  Nonce.record(group.id)
end
