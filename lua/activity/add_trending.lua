-- Adds to the activity of some channels or buckets, in the ZSet <shard>:<list>.
-- Activity decays all the time, and rewriting every score would be costly. So a score is the time at which the activity
-- will have decayed to 1. That never changes by itself, and sorts the names as their activities do.
-- Key: a shard of the trending lists. Arguments: list, half_life_ms, and then pairs of a name and a count.
-- include: lib/clock

local NAMES_KEPT, HALF_LIVES_KEPT = 200, 30

local key, half_life_ms, names = KEYS[1] .. ':' .. ARGV[1], ARGV[2] + 0, {}
for index = 3, #ARGV, 2 do
  names[#names + 1] = ARGV[index]
end
local scored = {}
for index, score in ipairs(redis.call('ZMSCORE', key, unpack(names))) do
  local activity = ARGV[2 + 2 * index] + (score and 2 ^ math.min((score - Clock.ms) / half_life_ms, 60) or 0)
  scored[2 * index - 1] = Clock.digits(Clock.ms + half_life_ms * math.log(activity) / math.log(2))
  scored[2 * index] = names[index]
end
if redis.call('ZADD', key, unpack(scored)) > 0 then
  redis.call('ZREMRANGEBYRANK', key, 0, -NAMES_KEPT - 1)
end
redis.call('PEXPIRE', key, Clock.digits(HALF_LIVES_KEPT * half_life_ms))
