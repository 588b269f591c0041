-- Puts some entries into a new match or one in play, or offers it to them, if every one of them still waits.
-- Key: the queue's bucket. Result: made, the JSON of a `MadeMatch` if it did; effects. Publishes the entries and the
-- room; emits room.created and room.starting, or room.joined.
-- include: lib/clock, lib/nonce, lib/request, seats/lib/answer, seats/lib/group, seats/lib/store, rooms/lib/match_keys
-- include: matchmaking/lib/lineup, rooms/lib/backfill, matchmaking/lib/liveness, matchmaking/lib/pool

---@class Request
---@field lineup table each of its entries also has its `summary` and its `order` in the pool
---@field accept_ms integer 0 if the match needs no accepting

local earlier = Nonce.recall()
if earlier then
  return Reply.ok({ made = earlier })
end

local lineup, entries, is_whole = Request.lineup, {}, true
for index, chosen in ipairs(lineup.entries) do
  local entry = redis.call('ZSCORE', Pool.waiting, chosen.summary) and Group.load(chosen.id)
  if not (entry and not entry.entry.offer and Liveness.is_present(entry, false)) then
    -- The entry returns to the pool when a node next takes or renews a lease on it.
    Pool.take_out(chosen.summary, chosen.order)
    -- After a failover, the matcher may have an entry that Redis has not.
    Pool.note_change(chosen.order)
    is_whole = false
    if entry then
      Liveness.pause(entry)
    end
  end
  entries[index], chosen.summary, chosen.order = entry, nil, nil
end
if not is_whole then
  return Reply.ok({})
end
local room = lineup.room and Lineup.vacant_room(lineup, entries)
if lineup.room and not room then
  Lineup.release_room(lineup)
  Backfill.note_change()
  return Reply.ok({})
end

local made = { room = lineup.room or lineup.create.id, match = lineup.match }
if Request.accept_ms > 0 then
  made.accept_by = Clock.ms + Request.accept_ms
  local offer = { id = lineup.offer or lineup.match, match = lineup.match, since = Clock.ms, ends = made.accept_by }
  local ttl_ms = Request.accept_ms + Pool.OFFER_SLACK_MS
  redis.call('SET', Pool.offer_key(offer.id), cjson.encode(lineup), 'PX', ttl_ms)
  redis.call('ZADD', MatchKeys.offers, offer.ends, offer.id)
  redis.call('PEXPIRE', MatchKeys.offers, Pool.TTL_MS)
  for _, entry in ipairs(entries) do
    entry.entry.offer = offer
    Store.commit(entry)
  end
  if room then
    room.offer = { id = offer.id, ends = offer.ends }
    Store.save(room)
  end
elseif room then
  Lineup.substitute(room, lineup, entries)
else
  Lineup.start(lineup, entries)
end
Nonce.record(cjson.encode(made))
return Reply.ok({ made = cjson.encode(made), effects = next(Answer.effects) and Answer.effects })
