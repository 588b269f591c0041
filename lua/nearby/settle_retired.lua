-- Forgets retired entries that have been taken out of their areas. A young one may yet be added to its area by a slow
-- request, so it falls due once more.
-- Key: a shard of users, or the places. Arguments: 1 to forget the young ones too; the entries.
-- include: lib/clock, lib/location
-- flags: allow-oom

local prefix, forgets_all = KEYS[1], ARGV[1] == '1'

for index = 2, #ARGV do
  local entry = ARGV[index]
  local settles = math.floor(string.match(entry, '^%d+') / 1000) + Location.SETTLE_MS
  if forgets_all or settles <= Clock.ms then
    redis.call('ZREM', prefix .. ':retired', entry)
  else
    redis.call('ZADD', prefix .. ':retired', 'XX', Clock.digits(settles), entry)
  end
end
