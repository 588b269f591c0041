-- The recent waits by role and region.
-- Key: the queue's bucket. Result: each `<role> <region>`, followed by its wait in milliseconds.
-- include: matchmaking/lib/waits
-- flags: allow-oom

local waits = {}
for _, field in ipairs(redis.call('HKEYS', Waits.key)) do
  local wait_ms = Waits.recent(field)
  if wait_ms then
    waits[#waits + 1], waits[#waits + 2] = field, wait_ms
  end
end
return waits
