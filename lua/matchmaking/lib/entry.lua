-- The kind of a queue's bucket, which holds both the queue's entries and the rooms of its matches.
-- An entry is a group with an `entry`: queue; attributes; order; slip, its summary in the pool; the `party` that it was
-- made for; the `roles` that its maker gave; the queue's `penalty_ms`; and an `offer` ({id, match, since, ends}) while
-- a match awaits acceptance. A member who has accepted is `ready`. It `is_outdated` if its party changed during an
-- offer.
-- <bucket>:outcome:<id> says why an entry ended, for a node that missed its last publish. It names no user.
-- Every other group is left to the hooks of rooms.
-- include: lib/request, seats/lib/group, seats/lib/kind, seats/lib/seat, seats/lib/store, rooms/lib/room
-- include: matchmaking/lib/pool

local Entry = { OUTCOME_TTL_MS = 60000 }

--- A hook that calls `for_entry` on entries, and `for_room` on rooms.
---@param for_entry function?
---@param for_room function
---@return function
function Entry.either(for_entry, for_room)
  return function(group, ...)
    if not group.entry then
      return for_room(group, ...)
    end
    return for_entry and for_entry(group, ...) or nil
  end
end

--- When the sweeper withdraws an offer that no matcher has ended.
---@param group table
---@return number?
function Entry.next_due(group)
  return group.entry.offer and group.entry.offer.ends + Pool.OFFER_SLACK_MS + 1
end

--- Others wait for the match too, so a player may be away only for as long as a page takes to reload.
---@param group table
---@return number?
function Entry.grace_ms(group)
  return group.entry and Request.rules.linger_ms
end

---@param id string
---@return string
function Entry.outcome_key(id)
  return KEYS[1] .. ':outcome:' .. id
end

---@param id string
---@return string?
function Entry.last_fields(id)
  return redis.call('GET', Entry.outcome_key(id)) or nil
end

---@param group table
---@param outcome 'matched'|'left'|'timeout'|'kicked'|'unaccepted'|'closed'
function Entry.finish(group, outcome)
  group.entry.outcome = outcome
  for _, member in ipairs(Group.members(group)) do
    Seat.delete_key(group, member.id)
  end
  Pool.remove(group)
  Store.delete(group, { entry = { queue = group.entry.queue, outcome = outcome } })
  redis.call('SET', Entry.outcome_key(group.id), group.loaded.fields, 'PX', Entry.OUTCOME_TTL_MS)
end

--- An entry ends as soon as it loses a member, and an outdated one with its offer.
---@param group table
function Entry.commit(group)
  if group.players < group.capacity then
    Entry.finish(group, group.loaded.first_reason)
  elseif group.entry.is_outdated and not group.entry.offer then
    Entry.finish(group, 'left')
  else
    Store.commit(group)
  end
end

Kind.after_load, Kind.next_due = Entry.either(nil, Room.after_load), Entry.either(Entry.next_due, Room.next_due)
Kind.listing, Kind.after_store = Entry.either(nil, Room.listing), Entry.either(Pool.update, Room.after_store)
Kind.grace_ms, Kind.last_fields = Entry.grace_ms, Entry.last_fields
