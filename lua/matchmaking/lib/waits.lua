-- How long the players who were matched lately had waited.
--   <bucket>:waits  Hash: `all`, or `<role> <region>` with nothing for one that the queue lacks -> `<ms> <when noted>`
-- include: lib/clock

local Waits = { key = KEYS[1] .. ':waits', TTL_MS = 3600000, WEIGHT = 0.2 }

--- Nothing if no player has been matched there for an hour.
---@param field string
---@return number? wait_ms
---@return number? noted
function Waits.recent(field)
  local wait_ms, noted = string.match(redis.call('HGET', Waits.key, field) or '', '^(%d+) (%d+)$')
  if noted and noted + Waits.TTL_MS > Clock.ms then
    return tonumber(wait_ms), tonumber(noted)
  end
end

---@param players {role: string?, waited_ms: number}[] those of one match
---@param region string?
function Waits.note(players, region)
  local totals, counts, writes = {}, {}, {}
  for _, player in ipairs(players) do
    for _, field in ipairs({ 'all', (player.role or '') .. ' ' .. (region or '') }) do
      totals[field], counts[field] = (totals[field] or 0) + player.waited_ms, (counts[field] or 0) + 1
    end
  end
  for field, total in pairs(totals) do
    local latest = total / counts[field]
    local mean = latest * Waits.WEIGHT + (Waits.recent(field) or latest) * (1 - Waits.WEIGHT)
    writes[#writes + 1], writes[#writes + 2] = field, Clock.digits(mean) .. ' ' .. Clock.digits(Clock.ms)
  end
  redis.call('HSET', Waits.key, unpack(writes))
  redis.call('PEXPIRE', Waits.key, Waits.TTL_MS)
end
