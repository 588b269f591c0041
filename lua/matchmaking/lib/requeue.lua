-- Returns the players of a queue's match that was called off to the places that they had.
-- include: seats/lib/group, seats/lib/lease, seats/lib/seat, seats/lib/store, matchmaking/lib/entry

local Requeue = {}

--- What the match's record keeps of an entry that has just ended.
---@param entry table
---@return table
function Requeue.remember(entry)
  local kept, users = {}, {}
  for field, value in pairs(entry) do
    kept[field] = value
  end
  for index, member in ipairs(Group.members(entry)) do
    users[index] = member.id
  end
  kept.members, kept.loaded, kept.ended = nil, nil, nil
  return { room = kept, users = users }
end

--- An entry returns whole or not at all. It takes a new id, because to a node an id that has ended stays ended.
---@param kept table from Requeue.remember
---@param room table the match's, which has just ended
function Requeue.restore(kept, room)
  local members = {}
  for index, user in ipairs(kept.users) do
    members[index] = Group.member(room, user)
    if not members[index] then
      return
    end
  end
  local entry, old_id = kept.room, kept.room.id
  local waiting = entry.entry
  entry.id = entry.bucket .. '.' .. string.sub(redis.sha1hex(old_id .. room.id), 1, #old_id - #entry.bucket - 1)
  Group.empty(entry)
  -- The summary in the pool starts with `["<id>`.
  waiting.slip = '["' .. entry.id .. string.sub(waiting.slip, #old_id + 3)
  waiting.offer, waiting.outcome, waiting.returned = nil, nil, true
  for _, member in ipairs(members) do
    local seated = Seat.take(entry, member, nil)
    if not member.connected then
      seated.leases = {}
      Lease.disconnect_if_none(entry, seated)
    end
  end
  Store.commit(entry)
end
