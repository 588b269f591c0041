-- Removes the results that the database has taken, and reads some that still wait for it.
--   <bucket>:results  Hash: a match's id, with `:host` after it for a host's result -> the result, as `WaitingResult`
--                     in src/features/rooms/results.rs
-- Key: the bucket. Arguments: the fields to remove. Result: the JSON of each result that was read.
-- flags: allow-oom

local PER_CALL = 50

local key, results = KEYS[1] .. ':results', {}
if ARGV[1] then
  redis.call('HDEL', key, unpack(ARGV))
end
local found = redis.call('HRANDFIELD', key, PER_CALL, 'WITHVALUES')
for index = 2, #found, 2 do
  results[index / 2] = found[index]
end
return results
