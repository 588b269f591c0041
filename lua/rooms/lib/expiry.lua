-- What the sweeper does for rooms: it ends game servers' rooms and matches that have run out, and lets scores decay.
-- include: lib/clock, webhooks/lib/queue, seats/lib/answer, seats/lib/group, seats/lib/kind, lobby/lib/list
-- include: rooms/lib/lifecycle, rooms/lib/match, rooms/lib/match_record, rooms/lib/result_queue, rooms/lib/room

local Expiry = { MATCHES_PER_CALL = 10 }

---@param room table
---@param woke number when sweeps resumed after the last outage
function Expiry.expire(room, woke)
  -- A game server could not renew while Redis was away. Once only, or late sweeps would keep a dead one listed.
  if room.lease_ends and room.lease_ends <= Clock.ms and not room.reprieved then
    room.lease_ends, room.reprieved = woke + room.lease_ms, true
  end
  if room.lease_ends and room.lease_ends <= Clock.ms then
    return Lifecycle.end_room(room, 'expired')
  end
  if room.state_ends and room.state_ends <= Clock.ms then
    if room.state == 'playing' then
      Match.finish(room, 'timeout')
    else
      Lifecycle.call_off(room)
    end
  end
  if Clock.ms >= room.scored + Room.LEAST_RESCORE_MS then
    Room.rescore(room)
  end
end

--- A join code is in another slot, so the node renews it.
---@param room table
function Expiry.renew_code(room)
  Answer.effects.codes = Answer.effects.codes or {}
  table.insert(Answer.effects.codes, { code = room.code, room = room.id })
end

--- Times out matches that have outlived their rooms.
---@return boolean whether others may be due
function Expiry.expire_matches()
  local due = redis.call('ZRANGEBYSCORE', MatchRecord.roomless, '-inf', Clock.ms, 'LIMIT', 0, Expiry.MATCHES_PER_CALL)
  for _, id in ipairs(due) do
    local record = MatchRecord.load(id)
    if record then
      Match.report(record, nil, 'timeout')
    else
      redis.call('ZREM', MatchRecord.roomless, id)
    end
  end
  return #due == Expiry.MATCHES_PER_CALL
end

--- Also reminds the node of webhook events and results that are still queued, such as those of a node that crashed.
---@return boolean
function Expiry.release_if_empty()
  local effects = Answer.effects
  effects.has_events = Queue.has_events() or nil
  effects.has_results = Request.kind_rules.max_results and redis.call('EXISTS', KEYS[1] .. ':results') == 1 or nil
  effects.has_undelivered = redis.call('EXISTS', ResultQueue.due) == 1 or nil
  if effects.has_events or effects.has_results or effects.has_undelivered then
    return false
  elseif redis.call('EXISTS', Group.due, List.rank, MatchRecord.roomless) > 0 then
    return false
  end
  redis.call('DEL', Room.all)
  return true
end

Kind.expire, Kind.renew = Expiry.expire, Expiry.renew_code
Kind.sweep_bucket, Kind.release_if_empty = Expiry.expire_matches, Expiry.release_if_empty
