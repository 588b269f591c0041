-- Gathers a batch's changes, so that each shard publishes once.
-- include: lib/shard

local Announcements = { by_shard = {} }

---@param shard string
---@param change string
function Announcements.add(shard, change)
  local changes = Announcements.by_shard[shard] or {}
  changes[#changes + 1] = change
  Announcements.by_shard[shard] = changes
end

function Announcements.publish()
  for shard, changes in pairs(Announcements.by_shard) do
    Shard.announce(shard, changes)
  end
end
