-- Takes single items out of an inbox, whose layout is in `inbox.lua`. This leaves holes in the Stream's sequence.

local InboxItems = {}

---@param shard string
---@param user string
---@return string
function InboxItems.log(shard, user)
  return shard .. ':inbox:' .. user .. ':box'
end

--- Has the nodes that watch the inbox read it again.
---@param log string
function InboxItems.announce(log)
  redis.call('SPUBLISH', log, 'changed')
end

--- The position before an entry.
---@param entry table
---@return string
function InboxItems.before(entry)
  return string.format('%d-%s', string.match(entry[1], '^%d+') - 1, entry[2][2])
end

---@param shard string
---@param user string
---@param is_unwanted fun(body: string, cursor: string): any
function InboxItems.remove(shard, user, is_unwanted)
  local log = InboxItems.log(shard, user)
  local entries, oldest_kept, removed = redis.call('XRANGE', log .. ':log', '-', '+'), nil, {}
  for _, entry in ipairs(entries) do
    if is_unwanted(entry[2][4], entry[1]) then
      removed[#removed + 1] = entry[1]
    else
      oldest_kept = oldest_kept or entry
    end
  end
  if #removed == 0 then
    return
  elseif oldest_kept then
    redis.call('XDEL', log .. ':log', unpack(removed))
  else
    -- An empty Stream would refuse the ids that follow a lost head.
    redis.call('DEL', log .. ':log')
  end
  -- Readers take a hole between `acked` and the oldest item for lost items. So `acked` moves up past the removed ones,
  -- unless there was such a hole already.
  if redis.call('GET', log .. ':acked') == InboxItems.before(entries[1]) then
    local start = oldest_kept and InboxItems.before(oldest_kept) or redis.call('GET', log .. ':head')
    redis.call('SET', log .. ':acked', start or entries[#entries][1], 'KEEPTTL')
  end
  InboxItems.announce(log)
end

--- A player's item, decoded; nil for the backend's notice.
---@param body string
---@return table?
function InboxItems.of_player(body)
  return string.sub(body, 1, 16) ~= '{"type":"notice"' and cjson.decode(body) or nil
end

---@param shard string
---@param user string
---@param sender string
---@param prefix string? only the items whose type starts so
function InboxItems.remove_from(shard, user, sender, prefix)
  InboxItems.remove(shard, user, function(body)
    local item = InboxItems.of_player(body)
    return item and item.from.id == sender and string.find(item.type, prefix or '', 1, true) == 1
  end)
end

---@param shard string
---@param user string
---@param room string the id of a room, a party or a guild
function InboxItems.remove_invitations(shard, user, room)
  InboxItems.remove(shard, user, function(body)
    local item = string.find(body, room, 1, true) and InboxItems.of_player(body)
    return item and (item.party or item.room and item.room.id or item.guild and item.guild.id) == room
  end)
end
