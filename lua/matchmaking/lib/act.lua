-- What the ops on one's own queue entry share.
-- include: lib/request, seats/lib/kind, seats/lib/seat, matchmaking/lib/entry, matchmaking/lib/offence

---@class Request
---@field queue string
---@field cause? 'player'|'party'|'backend' who or what takes the user out of the queue

---@param group table
---@return boolean
local function is_entry_in_queue(group)
  return group.entry ~= nil and group.entry.queue == Request.queue
end

---@param entry table
---@param user string
---@param reason 'left'
local function leave(entry, user, reason)
  if Request.cause == 'party' and entry.entry.offer and entry.entry.penalty_ms then
    -- The offer stands, or a change of the party would be a way to decline for free.
    entry.entry.is_outdated = true
    return
  elseif Request.cause == 'player' then
    Offence.leave_entry(entry, user)
  end
  Seat.vacate(entry, user, reason)
end

Kind.owns, Kind.vacate, Kind.commit = is_entry_in_queue, leave, Entry.commit
Kind.words = { noun = 'queue', not_member = 'you are not in that queue', reasons = { not_member = 'not_in_queue' } }
