-- Makes a match of some entries, or offers it to them, if every one of them still waits.
-- Key: the queue's bucket. Result: made; effects. Publishes the entries and the room; emits room.created and
-- room.starting.
-- include: lib/clock, lib/request, seats/lib/answer, seats/lib/group, seats/lib/store, matchmaking/lib/lineup
-- include: matchmaking/lib/liveness, matchmaking/lib/pool

---@class Request
---@field lineup table each of its entries also has its `summary` in the pool
---@field accept_ms integer 0 if the match needs no accepting

local lineup, entries, is_whole = Request.lineup, {}, true
for index, chosen in ipairs(lineup.entries) do
  local entry = redis.call('ZSCORE', Pool.waiting, chosen.summary) and Group.load(chosen.id)
  if not (entry and not entry.entry.offer and Liveness.is_present(entry, false)) then
    -- The entry returns to the pool when a node next takes or renews a lease on it.
    redis.call('ZREM', Pool.waiting, chosen.summary)
    is_whole = false
    if entry then
      Liveness.pause(entry)
    end
  end
  entries[index], chosen.summary = entry, nil
end
if not is_whole then
  return Reply.ok({ made = false })
end

if Request.accept_ms == 0 then
  Lineup.start(lineup, entries)
else
  local offer = { id = lineup.match, ends = Clock.ms + Request.accept_ms }
  local ttl_ms = Request.accept_ms + Pool.OFFER_SLACK_MS
  redis.call('SET', Pool.offer_key(offer.id), cjson.encode(lineup), 'PX', ttl_ms)
  redis.call('ZADD', Pool.offers, offer.ends, offer.id)
  redis.call('PEXPIRE', Pool.offers, Pool.TTL_MS)
  for _, entry in ipairs(entries) do
    entry.entry.offer = offer
    Store.commit(entry)
  end
end
return Reply.ok({ made = true, effects = next(Answer.effects) and Answer.effects })
