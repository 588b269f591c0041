-- Begins a matcher's pass: reports that the node lives, takes or renews the queue's lease, and ends the offers that
-- ran out or that somebody left.
-- Key: the queue's bucket. Result: more, if there is more to do; effects; and for the lease's holder, `Leased` of
-- src/features/matchmaking/scripts.rs. Publishes the entries that change; emits queue.penalized.
-- include: lib/clock, lib/request, seats/lib/answer, seats/lib/group, rooms/lib/backfill, rooms/lib/match_keys
-- include: rooms/lib/unassigned, matchmaking/lib/entry, matchmaking/lib/lineup, matchmaking/lib/liveness
-- include: matchmaking/lib/offence, matchmaking/lib/pool
-- flags: allow-oom

---@class Request
---@field lease_ms integer
---@field terms string a digest of what the node's settings ask of an entry
---@field has_pool boolean whether the node has a copy of the pool, and has had every change that it took
---@field is_troubled boolean whether the node may have failed its players since its last pass

local rules, lease = Request.rules, KEYS[1] .. ':matcher'
local AGREED_AFTER_MS = 5000

---@return boolean
local function agree_on_terms()
  local key = KEYS[1] .. ':terms'
  local terms, since = string.match(redis.call('GET', key) or '', '^(%x+) (%d+)$')
  if terms ~= Request.terms then
    since = Clock.digits(Clock.ms)
  end
  -- After an outage the key has expired, and the count starts again.
  redis.call('SET', key, Request.terms .. ' ' .. since, 'PX', Request.lease_ms)
  return Clock.ms >= since + AGREED_AFTER_MS
end

if Request.is_troubled then
  Liveness.note_disturbance()
end
local agreed, is_resuming, holder = agree_on_terms(), Liveness.report(), redis.call('GET', lease)
if holder and holder ~= rules.node then
  return Reply.ok({ more = is_resuming })
end
redis.call('SET', lease, rules.node, 'PX', Request.lease_ms)
-- Another node may have taken changes since this one's lease ran out.
local must_reload = not (holder and Request.has_pool)
if must_reload then
  redis.call('UNLINK', Pool.changed)
end

--- Whoever lets the time pass loses their place; the others get theirs back.
---@param entry table
---@param has_run_out boolean
local function release(entry, has_run_out)
  local has_missed = false
  for _, member in ipairs(has_run_out and Group.members(entry) or {}) do
    if not (member.ready and member.connected) then
      has_missed = true
      Offence.miss(entry, member.id)
    end
  end
  if has_missed then
    return Entry.finish(entry, 'unaccepted')
  end
  Pool.withdraw_offer(entry)
  Entry.commit(entry)
end

local budget = 20
while budget > 0 do
  local id, due = unpack(redis.call('ZRANGEBYSCORE', MatchKeys.offers, '-inf', Clock.ms, 'WITHSCORES', 'LIMIT', 0, 1))
  -- A node may have died just before the offer ran out, which shows only once it has missed some reports.
  if not id or due + 0 > Liveness.all_heard_at() then
    break
  end
  redis.call('ZREM', MatchKeys.offers, id)
  local stored = redis.call('GETDEL', Pool.offer_key(id))
  local lineup = stored and cjson.decode(stored) or { entries = {} }
  for _, chosen in ipairs(lineup.entries) do
    local entry = Group.load(chosen.id)
    if entry and entry.entry.offer and entry.entry.offer.id == id then
      release(entry, due ~= '0')
    end
  end
  Lineup.release_room(lineup)
  budget = budget - 1 - #lineup.entries
end
return Reply.ok({
  more = is_resuming or budget <= 0,
  effects = next(Answer.effects) and Answer.effects,
  leased = {
    now = Clock.ms,
    agreed = agreed,
    must_reload = must_reload,
    waiting = redis.call('ZCARD', Pool.waiting),
    changes = redis.call('ZCARD', Pool.changed),
    vacancies_changed = redis.call('GET', Backfill.changed) or nil,
    has_unassigned = redis.call('EXISTS', Unassigned.key) == 1,
  },
})
