-- Reads the log of a bucket's list.
-- Key: the bucket. Arguments: from_version, count. Result: {previous version, version, room} for each change.
-- flags: allow-oom

local from_version, count = ARGV[1], ARGV[2]

local changes = {}
for index, entry in ipairs(redis.call('XRANGE', KEYS[1] .. ':list:log', from_version, '+', 'COUNT', count)) do
  local fields = entry[2]
  changes[index] = { fields[2], string.match(entry[1], '%d+'), fields[4] }
end
return changes
