-- One page of a scan for guests' sessions, over the whole server that holds this shard. It reads only key names.
-- Key: a shard of users. Argument: cursor. Result: the next cursor; the shards found; the guests found.
-- flags: allow-oom

local cursor = ARGV[1]

local namespace = string.match(KEYS[1], '^[^{]*')
local page = redis.call('SCAN', cursor, 'MATCH', '*{u:*', 'COUNT', 400)
local is_found, shards, guests = {}, {}, {}
for _, key in ipairs(page[2]) do
  local key_namespace, tag, suffix = string.match(key, '^([^{]*)({u:%d+})(.*)$')
  if key_namespace == namespace then
    if not is_found[tag] then
      is_found[tag], shards[#shards + 1] = true, namespace .. tag
    end
    guests[#guests + 1] = string.match(suffix, '^:sessions:(guest:.*)$')
  end
end
return { page[1], shards, guests }
