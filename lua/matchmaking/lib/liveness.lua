-- A dead node's leases last for presence.timeout_ms, far too long to go on matching its players. So each node that
-- has the queue also reports to its bucket several times a second. A silent node's entries are paused, not ended.
--   <bucket>:nodes          ZSet: node -> its last report
--   <bucket>:paused:<node>  ZSet: entry -> its order; those taken out of the pool because the node was silent
--   <bucket>:disturbed      when a node last came back from a gap in its reports, reported trouble, or drained
-- include: lib/clock, lib/request, seats/lib/group, seats/lib/kind, seats/lib/lease, matchmaking/lib/entry
-- include: matchmaking/lib/pool

local Liveness = {
  nodes = KEYS[1] .. ':nodes', disturbed = KEYS[1] .. ':disturbed', GAP_MS = 1500, SILENCE_MS = 3000,
  RECOVERY_MS = 5000, RESUMED_AT_ONCE = 30, silent = {},
}

---@param node string
---@return string
function Liveness.paused_key(node)
  return KEYS[1] .. ':paused:' .. node
end

function Liveness.note_disturbance()
  redis.call('SET', Liveness.disturbed, Clock.digits(Clock.ms), 'PX', Pool.TTL_MS)
end

--- Whether any node may have failed its players since then. A failure takes a while to recover from.
---@param since number
---@return boolean
function Liveness.was_disturbed(since)
  since = since - Liveness.RECOVERY_MS
  return tonumber(redis.call('GET', Liveness.disturbed) or 0) >= since
    or redis.call('ZCOUNT', Liveness.nodes, since, Clock.ms - Liveness.GAP_MS) > 0
end

--- The time up to which every node is known to have lived, or else counts as disturbed.
---@return number
function Liveness.all_heard_at()
  local from = '(' .. Clock.digits(Clock.ms - Liveness.GAP_MS)
  return tonumber(redis.call('ZRANGEBYSCORE', Liveness.nodes, from, '+inf', 'WITHSCORES', 'LIMIT', 0, 1)[2]) or Clock.ms
end

--- Notes that this node lives, and returns to the pool some of the entries that were paused for it.
---@return boolean whether there may be more of them
function Liveness.report()
  local rules = Request.rules
  local last = redis.call('ZSCORE', Liveness.nodes, rules.node)
  if not last then
    redis.call('ZREMRANGEBYSCORE', Liveness.nodes, '-inf', Clock.ms - Pool.TTL_MS)
  elseif last + Liveness.GAP_MS <= Clock.ms then
    Liveness.note_disturbance()
  end
  redis.call('ZADD', Liveness.nodes, Clock.ms, rules.node)
  redis.call('PEXPIRE', Liveness.nodes, Pool.TTL_MS)
  local key = Liveness.paused_key(rules.node)
  local paused = redis.call('ZRANGE', key, 0, Liveness.RESUMED_AT_ONCE - 1)
  for _, id in ipairs(paused) do
    redis.call('ZREM', key, id)
    local entry = Group.load(id)
    if entry then
      Pool.update(entry)
    end
  end
  return #paused == Liveness.RESUMED_AT_ONCE
end

--- A node that has never reported lacks the queue in its settings, and is judged by its leases alone.
---@param node string
---@return boolean
function Liveness.is_silent(node)
  if Liveness.silent[node] == nil then
    local last = node ~= Request.rules.node and tonumber(redis.call('ZSCORE', Liveness.nodes, node))
    Liveness.silent[node] = last and last + Liveness.SILENCE_MS < Clock.ms or false
  end
  return Liveness.silent[node]
end

--- Whether a live node holds a lease on every seat of the entry. A sweep may not have noticed yet that one does not.
---@param entry table
---@param may_linger boolean whether a player who is between nodes counts
---@return boolean
function Liveness.is_present(entry, may_linger)
  for _, member in ipairs(Group.members(entry)) do
    local is_held = false
    for node, ends in pairs(Lease.ends(entry, member)) do
      is_held = is_held or ends > Clock.ms and (may_linger or node ~= Lease.NO_NODE) and not Liveness.is_silent(node)
    end
    if not is_held then
      return false
    end
  end
  return true
end

--- Lists the entry under each silent node of its members. That node's next report returns the entry to the pool.
---@param entry table
function Liveness.pause(entry)
  for _, member in ipairs(Group.members(entry)) do
    for node in pairs(Lease.ends(entry, member)) do
      if Liveness.is_silent(node) then
        redis.call('ZADD', Liveness.paused_key(node), entry.entry.order, entry.id)
        redis.call('PEXPIRE', Liveness.paused_key(node), Request.rules.timeout_ms)
      end
    end
  end
end

Kind.note_move = Liveness.note_disturbance
