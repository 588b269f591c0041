-- A party has changed while its match starts, so its entry must not return to the queue if the match is called off.
-- Key: the queue's bucket.
-- include: lib/request, rooms/lib/match_keys, rooms/lib/match_record
-- flags: allow-oom

---@class Request
---@field match string
---@field user string
---@field party? {id: string, connected: table<string, boolean>} the user's party, and whether each member is connected

local record, party = MatchRecord.load(Request.match), Request.party

---@param kept table from Requeue.remember
---@return boolean
local function is_outdated(kept)
  local entered_as, users = kept.room.entry.party, {}
  for _, user in ipairs(kept.users) do
    users[user] = true
  end
  if not (entered_as and users[Request.user]) then
    return false
  elseif not party or party.id ~= entered_as then
    return #kept.users > 1
  end
  for user in pairs(users) do
    if party.connected[user] == nil then
      return true
    end
  end
  for user, is_connected in pairs(party.connected) do
    if is_connected and not users[user] then
      return true
    end
  end
  return false
end

for index, kept in ipairs(record and record.entries or {}) do
  if record and is_outdated(kept) then
    table.remove(record.entries, index)
    redis.call('SET', MatchKeys.record(record.id), cjson.encode(record), 'KEEPTTL')
    break
  end
end
return Reply.ok({})
