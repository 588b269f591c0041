-- Begins a matcher's pass: reports that the node lives, takes or renews the queue's lease, and ends the offers that
-- ran out or that somebody left. The lease only saves nodes from doing the same work.
-- Key: the queue's bucket. Result: more, if there is more to do; for the lease's holder also waiting, last_added,
-- now, and agreed, if every node has had the same terms for a while. Publishes the entries that change.
-- include: lib/clock, lib/request, seats/lib/group, seats/lib/store, matchmaking/lib/entry, matchmaking/lib/liveness
-- include: matchmaking/lib/pool
-- flags: allow-oom

---@class Request
---@field lease_ms integer
---@field terms string a digest of what the node's settings ask of an entry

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

local agreed, is_resuming = agree_on_terms(), Liveness.report()
if (redis.call('GET', lease) or rules.node) ~= rules.node then
  return Reply.ok({ more = is_resuming })
end
redis.call('SET', lease, rules.node, 'PX', Request.lease_ms)

--- Whoever lets the time pass loses their place; the others get theirs back.
---@param entry table
---@param has_run_out boolean
local function release(entry, has_run_out)
  for _, member in ipairs(Group.members(entry)) do
    if has_run_out and not member.ready then
      return Entry.finish(entry, 'unaccepted')
    end
  end
  Pool.withdraw_offer(entry)
  Store.commit(entry)
end

local budget = 20
while budget > 0 do
  local id, due = unpack(redis.call('ZRANGEBYSCORE', Pool.offers, '-inf', Clock.ms, 'WITHSCORES', 'LIMIT', 0, 1))
  if not id then
    break
  end
  redis.call('ZREM', Pool.offers, id)
  local stored = redis.call('GETDEL', Pool.offer_key(id))
  budget = budget - 1
  for _, chosen in ipairs(stored and cjson.decode(stored).entries or {}) do
    local entry = Group.load(chosen.id)
    if entry and entry.entry.offer and entry.entry.offer.id == id then
      release(entry, due ~= '0')
    end
    budget = budget - 1
  end
end
return Reply.ok({
  more = is_resuming or budget <= 0,
  waiting = redis.call('ZCARD', Pool.waiting),
  last_added = redis.call('GET', Pool.last_added) or nil,
  now = Clock.ms,
  agreed = agreed,
})
