-- Redis's clock, read once, so that every node and every line of a script agrees on the time.

local Clock = {}
do
  local time = redis.call('TIME')
  Clock.us = time[1] * 1000000 + time[2]
  Clock.ms = math.floor(Clock.us / 1000)
end

--- Lua's own conversion keeps only 14 digits.
---@param integer number
---@return string
function Clock.digits(integer)
  return string.format('%d', integer)
end

--- Up to a twentieth longer, so that keys made together do not expire together.
---@param ttl_ms number|string
---@return string
function Clock.jitter(ttl_ms)
  return Clock.digits(ttl_ms * (1 + Clock.us % 1000 / 20000))
end
