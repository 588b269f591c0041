-- The matches of a bucket that wait for a server. Of very many it gives a random part, so that none is hidden for good.
-- Key: the bucket. Result: matches, longest wait first.
-- include: lib/request, rooms/lib/room, rooms/lib/unassigned
-- flags: allow-oom

local MAX_MATCHES = 200

local fields, matches = redis.call('HRANDFIELD', Unassigned.key, MAX_MATCHES, 'WITHVALUES'), {}
for index = 1, #fields, 2 do
  local since, match, pool, region = string.match(fields[index + 1], '^(%d+) (%S+) (%S+) ?(%S*)$')
  table.insert(matches, {
    room = fields[index], since = tonumber(since), match = match, pool = pool, region = region ~= '' and region or nil,
  })
end
table.sort(matches, function(a, b)
  return a.since < b.since
end)
return Reply.ok({ matches = Reply.list(matches) })
