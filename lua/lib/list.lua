-- A bucket's list of joinable rooms: <bucket>:rank, a ZSet of room ids by score. Each room's Hash has its `listing`.
-- Changes are published on <bucket>:list as {room, listing?, count}.

local List = { rank = KEYS[1] .. ':rank', channel = KEYS[1] .. ':list' }

---@param id string
---@param listing table?
function List.announce(id, listing)
  Version.publish(List.channel, { room = id, listing = listing, count = redis.call('ZCARD', List.rank) })
end

---@param id string
function List.remove(id)
  if redis.call('ZREM', List.rank, id) == 1 then
    List.announce(id, nil)
  end
end

---@param listing table
---@param changed boolean
function List.put(listing, changed)
  if redis.call('ZADD', List.rank, 'CH', listing.score, listing.id) == 1 or changed then
    List.announce(listing.id, listing)
  end
end
