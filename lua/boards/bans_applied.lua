-- Whether the bans from before boards followed bans have been given their jobs.
-- Key: the register; <key>:bans-applied exists once they have. Argument: 1 to record that they have, or 0.
-- include: lib/guard
-- flags: allow-oom

local key, is_done = KEYS[1] .. ':bans-applied', ARGV[1]
if is_done == '1' then
  redis.call('SET', key, 1)
end
return redis.call('EXISTS', key)
