-- For every script that reads or changes lasting data. It fails the script while Redis has less than the database.
-- The node adds one last argument for each key (src/redis/partitions.rs): the version of that partition in the
-- database, or '' if there is nothing to check. This takes those out of ARGV again.
-- include: lib/changes

local Guard = { is_full = false }

for index = #KEYS, 1, -1 do
  local partition, least = KEYS[index], table.remove(ARGV)
  if least ~= '' and not Changes.is_recorded[partition] then
    local state = redis.call('HMGET', partition .. ':sql', 'status', 'taken')
    if not state[1] or state[1] == 'loading' or state[2] + 0 < least + 0 then
      return redis.error_reply('UNLOADED the partition is behind the database')
    end
    Changes.is_recorded[partition], Guard.is_full = true, Guard.is_full or state[1] == 'full'
  end
end
