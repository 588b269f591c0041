-- Finds the owners of leases on members whose node has stopped calling chat/renew_node, or has begun a later epoch.
-- Key: as for that script. Arguments: owners, each `<node>.<epoch>`. Result: the dead ones.
-- include: lib/clock
-- flags: allow-oom

local owners, dead = ARGV, {}
for _, owner in ipairs(owners) do
  local node, epoch = string.match(owner, '^(%x+)%.(%d+)$')
  local ends, latest = string.match(redis.call('HGET', KEYS[1] .. ':nodes', node) or '0 0', '^(%d+) (%d+)$')
  if ends + 0 < Clock.ms or epoch + 0 < latest + 0 then
    dead[#dead + 1] = owner
  end
end
return dead
