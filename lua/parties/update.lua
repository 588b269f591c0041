-- The leader opens or closes the party, or gives it a new code or none.
-- Key: the party's shard. Result: the party's snapshot. Publishes the party.
-- include: lib/request, seats/lib/act, seats/lib/store, parties/lib/code, parties/lib/party

---@class Request
---@field open? boolean
---@field replaces_code boolean
---@field code? string the new one, if there is to be one

return Act.run(true, function(party)
  if Request.open ~= nil then
    party.open = Request.open
  end
  if Request.replaces_code then
    PartyCode.replace(party, Request.code)
  end
  Store.commit(party)
end)
