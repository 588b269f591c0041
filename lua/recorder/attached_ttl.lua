-- Key: the format version. Result: the milliseconds left of <key>:attached (see attach.lua), or 0 if it has expired.
-- flags: allow-oom

return math.max(redis.call('PTTL', KEYS[1] .. ':attached'), 0)
