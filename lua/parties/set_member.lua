-- A member says which roles they will play, and how far they are from each region. The seat's `data` has both as JSON.
-- Key: the party's shard. Result: the party's snapshot. Publishes the party.
-- include: lib/request, seats/lib/act, seats/lib/group, seats/lib/store, parties/lib/party

---@class Request
---@field roles? string[]
---@field latency? table<string, integer>

-- The seats share this much, so that a full party fits one message. An eighth of it holds the most that one can send.
local PARTY_BYTES = 12288

return Act.run(false, function(party)
  local member = assert(Group.member(party, Request.user))
  local preferences = cjson.decode(member.data or '{}')
  for field, given in pairs({ roles = Request.roles, latency = Request.latency }) do
    preferences[field] = next(given) and given or nil
  end
  local data, most = next(preferences) and cjson.encode(preferences) or nil, math.floor(PARTY_BYTES / party.capacity)
  if data and #data > most then
    local message = 'in a party of this size, roles and latency may take ' .. most .. ' bytes of JSON together'
    return Reply.refuse('too_large', message, 'too_long', { field = Request.latency and 'latency' or 'roles' })
  end
  member.data = data
  Store.commit(party)
end)
