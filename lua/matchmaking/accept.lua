-- A member accepts the match on offer. The last to do so seats them all.
-- Key: the queue's bucket. Result: the entry's snapshot. Publishes and emits as match.lua does.
-- include: lib/clock, lib/request, seats/lib/act, seats/lib/group, seats/lib/store, rooms/lib/match_keys
-- include: matchmaking/lib/act, matchmaking/lib/lineup, matchmaking/lib/liveness, matchmaking/lib/pool

---@param entry table?
---@param offer string
---@return boolean
local function has_accepted(entry, offer)
  if not (entry and entry.entry.offer and entry.entry.offer.id == offer) then
    return false
  end
  for _, member in ipairs(Group.members(entry)) do
    if not member.ready then
      return false
    end
  end
  return Liveness.is_present(entry, true)
end

return Act.run(false, function(own)
  local offer = own.entry.offer
  local stored = offer and offer.ends > Clock.ms and redis.call('GET', Pool.offer_key(offer.id))
  if not stored then
    return Reply.refuse('conflict', 'no match is on offer', 'no_offer')
  end
  Group.member(own, Request.user).ready = true
  local lineup, entries = cjson.decode(stored), {}
  for index, chosen in ipairs(lineup.entries) do
    entries[index] = chosen.id == own.id and own or Group.load(chosen.id)
    if not has_accepted(entries[index], offer.id) then
      return Store.commit(own)
    end
  end
  local room = lineup.room and Lineup.vacant_room(lineup, entries)
  if lineup.room and not room then
    -- The seats have gone meanwhile, so the matcher's next pass gives the entries their places back.
    redis.call('ZADD', MatchKeys.offers, 0, offer.id)
    return Store.commit(own)
  end
  redis.call('DEL', Pool.offer_key(offer.id))
  redis.call('ZREM', MatchKeys.offers, offer.id)
  if room then
    return Lineup.substitute(room, lineup, entries)
  end
  Lineup.start(lineup, entries)
end)
