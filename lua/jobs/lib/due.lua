-- Leases the jobs in a due-set, which is a ZSet of ids by when they may run.
-- If jobs without a free worker stayed at its front, they would hide the jobs of other kinds behind them. So such a
-- job is set aside: its time is moved on, and it is listed in
--   <due-set>:waiting  ZSet, by name: `<kind> <its new time> <id>`
-- until a node has a worker for it. If that list is lost, the job falls due again by itself.
-- include: lib/clock

-- `budget` is how many more jobs this call may handle. The whole batch shares it, which bounds the script's time.
local Due = { PER_CALL = 100, ASIDE_MS = 600000, budget = 60 }

---@param kind string
---@param time number|string
---@param id string
---@return string
function Due.position(kind, time, id)
  return string.format('%s %013d ', kind, time) .. id
end

--- Leases the jobs that the node has workers for, longest waiting first.
---@param due string the due-set
---@param offer string JSON: lease_ms; free, the node's idle workers by kind; running, the set of ids that it runs
---@param kind_of fun(id: string): string? nothing for a job that is gone
---@param lease fun(id: string): string? notes the attempt and gives the job's record, unless it is gone
---@return table result when the lease ends; {kind, id, record} for each; whether more is due; whether any is set aside
function Due.claim(due, offer, kind_of, lease)
  if Due.budget <= 0 then
    return { 0, {}, 1, 0 }
  end
  local waiting = due .. ':waiting'
  local any_aside = redis.call('EXISTS', waiting) == 1
  local found = redis.call('ZRANGEBYSCORE', due, '-inf', Clock.ms - 1, 'WITHSCORES', 'LIMIT', 0, Due.PER_CALL)
  if not any_aside and #found == 0 then
    return { 0, {}, 0, 0 }
  end
  local node = cjson.decode(offer)
  local lease_ends, claims, more = Clock.ms + node.lease_ms, {}, false

  local function hand_out(kind, id)
    local record = lease(id)
    if record then
      redis.call('ZADD', due, lease_ends, id)
      claims[#claims + 1], node.free[kind], node.running[id] = { kind, id, record }, node.free[kind] - 1, true
    end
  end

  for kind, free in pairs(any_aside and node.free or {}) do
    local from, to = '[' .. kind .. ' ', '(' .. kind .. '!'
    for _, position in ipairs(free > 0 and redis.call('ZRANGEBYLEX', waiting, from, to, 'LIMIT', 0, free) or {}) do
      local time, id = position:match('^%S+ (%d+) (.*)')
      Due.budget = Due.budget - 1
      if Due.budget < 0 then
        more = true
      elseif tonumber(redis.call('ZSCORE', due, id)) ~= tonumber(time) then
        -- It has been finished or moved since.
        redis.call('ZREM', waiting, position)
        more = true
      elseif not node.running[id] then
        redis.call('ZREM', waiting, position)
        hand_out(kind, id)
      end
    end
  end

  for index = 1, #found, 2 do
    local id = found[index]
    -- If a node claimed a job that it is still running, a slow job would lose every lease and never be finished.
    if not node.running[id] then
      Due.budget = Due.budget - 1
      if Due.budget < 0 then
        more = true
        break
      end
      local kind = kind_of(id)
      more = more or #found == 2 * Due.PER_CALL
      if kind and any_aside then
        redis.call('ZREM', waiting, Due.position(kind, found[index + 1], id))
      end
      if not kind then
        redis.call('ZREM', due, id)
      elseif (node.free[kind] or 0) > 0 then
        hand_out(kind, id)
      else
        redis.call('ZADD', due, Clock.ms + Due.ASIDE_MS, id)
        redis.call('ZADD', waiting, 0, Due.position(kind, Clock.ms + Due.ASIDE_MS, id))
      end
    end
  end
  return { lease_ends, claims, more and 1 or 0, redis.call('EXISTS', waiting) }
end

--- A job's kind is the first string in its JSON.
---@param json string
---@return string
function Due.kind_of(json)
  return json:match('^{?"([%w_]+)"') or 'unknown'
end
