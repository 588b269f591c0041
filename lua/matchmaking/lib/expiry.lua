-- What the sweeper does in a queue's bucket.
-- include: lib/clock, seats/lib/kind, seats/lib/seat, rooms/lib/expiry, rooms/lib/lifecycle, matchmaking/lib/entry
-- include: matchmaking/lib/lifecycle, matchmaking/lib/offence, matchmaking/lib/pool

--- Withdraws an offer whose lineup was lost, or that no matcher is left to end.
---@param group table
---@return boolean whether it did
local function withdraw_stale_offer(group)
  local offer = group.entry.offer
  local is_stale = offer ~= nil and Clock.ms > offer.ends + Pool.OFFER_SLACK_MS
  if is_stale then
    Pool.withdraw_offer(group)
  end
  return is_stale
end

---@param entry table
---@param user string
---@param reason 'timeout'
local function time_out(entry, user, reason)
  -- Whoever was away before the offer came is never offered a match, so this member went away after it.
  if entry.entry.offer then
    Offence.miss(entry, user)
  end
  Seat.vacate(entry, user, reason)
end

Kind.expire, Kind.renew = Entry.either(withdraw_stale_offer, Expiry.expire), Entry.either(nil, Expiry.renew_code)
Kind.vacate = Entry.either(time_out, Lifecycle.vacate)
