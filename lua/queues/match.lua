-- Makes a match of some entries, or offers it to them, if every one of them still waits.
-- Key: the queue's bucket. Request: rules, lineup, accept_ms. Result: made; events.
-- Publishes the entries and the room; emits room.created and room.starting.

local lineup, entries = Request.lineup, {}
for index, chosen in ipairs(lineup.entries) do
  local entry = redis.call('ZSCORE', Line.waiting, chosen.slip) and Room.load(chosen.id)
  if not (entry and not entry.entry.offer and Lineup.is_present(entry)) then
    -- Its node's next heartbeat puts it back, if there is one.
    redis.call('ZREM', Line.waiting, chosen.slip)
    return Reply.ok({ made = false, events = false })
  end
  entries[index], chosen.slip = entry, nil
end

if Request.accept_ms == 0 then
  Lineup.seat(lineup, entries)
else
  local offer = { id = lineup.match, ends = Clock.ms + Request.accept_ms }
  local ttl_ms = Request.accept_ms + Line.OFFER_SLACK_MS
  redis.call('SET', Line.offer_key(offer.id), cjson.encode(lineup), 'PX', ttl_ms)
  redis.call('ZADD', Line.offers, offer.ends, offer.id)
  redis.call('PEXPIRE', Line.offers, Line.TTL_MS)
  for _, entry in ipairs(entries) do
    entry.entry.offer = offer
    Room.commit(entry)
  end
end
return Reply.ok({ made = true, events = Event.emitted })
