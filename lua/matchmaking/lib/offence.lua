-- Decides whom to penalize for a match that did not come about. A player who does nothing may have been kept from it by
-- a node's failure, so that counts only while every node has been sound.
-- An entry `was_unserved` if an earlier match of its got no game server in time. Its players may give up at any point.
-- include: lib/clock, lib/request, seats/lib/group, rooms/lib/match_record, rooms/lib/penalty, matchmaking/lib/liveness

-- After this long without a game server, a player may give up on a match that is starting.
local Offence = { PATIENCE_MS = 10000 }

---@param entry table one that has an offer
---@param user string
function Offence.decline(entry, user)
  if not entry.entry.was_unserved then
    Penalty.impose(user, 'declined', entry.entry.offer.match, entry, entry.entry.penalty_ms)
  end
end

--- The member has let the offer run out, or has gone away.
---@param entry table one that has an offer
---@param user string
function Offence.miss(entry, user)
  if entry.entry.penalty_ms and not Liveness.was_disturbed(entry.entry.offer.since) then
    Offence.decline(entry, user)
  end
end

---@param entry table
---@param user string
function Offence.leave_entry(entry, user)
  local offer = entry.entry.offer
  if offer and offer.ends > Clock.ms then
    Offence.decline(entry, user)
  elseif offer and not assert(Group.member(entry, user)).ready then
    Offence.miss(entry, user)
  end
end

---@param room table one whose match a queue made, and is starting
---@param user string
function Offence.dodge(room, user)
  for _, kept in ipairs(MatchRecord.of(room).entries or {}) do
    for _, member in ipairs(kept.room.entry.was_unserved and kept.users or {}) do
      if member == user then
        return
      end
    end
  end
  local timeout_ms = Request.kind_rules.start_timeout_ms
  if Clock.ms < room.state_ends - timeout_ms + math.min(Offence.PATIENCE_MS, timeout_ms / 2) then
    Penalty.impose(user, 'dodged', room.match, room, room.queue.penalty_ms)
  end
end
