-- A page of the places, in order of id.
-- Key: the places. Arguments: after (an id, or ''), count. Result: the ids; a record or nil for each.
-- include: nearby/lib/places
-- flags: allow-oom

local ids = redis.call('ZRANGEBYLEX', Places.ids, '(' .. ARGV[1], '+', 'LIMIT', 0, ARGV[2])
return { ids, Places.in_force(ids) }
