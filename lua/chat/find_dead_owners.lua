-- Finds the owners of leases on members whose node has stopped calling chat/renew_node, or has ended their epoch.
-- Key: as for that script. Arguments: owners, each `<node>.<epoch>`. Result: the dead ones.
-- include: lib/clock
-- flags: allow-oom

local key, owners, dead = KEYS[1] .. ':nodes', ARGV, {}
if redis.call('EXISTS', key) == 0 then
  return dead
end
local unlisted = redis.call('HGET', key, 'unlisted') or '0 0'
for _, owner in ipairs(owners) do
  local node, epoch = string.match(owner, '^(%x+)%.(%d+)$')
  local ends, oldest_epoch = string.match(redis.call('HGET', key, node) or unlisted, '^(%d+) (%d+)$')
  if ends + 0 < Clock.ms or epoch + 0 < oldest_epoch + 0 then
    dead[#dead + 1] = owner
  end
end
return dead
