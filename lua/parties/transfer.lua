-- The leader hands the party to another member.
-- Key: the party's shard. Result: the party's snapshot. Publishes the party.
-- include: lib/request, seats/lib/act, seats/lib/store, parties/lib/party

---@class Request
---@field target string

return Act.run(true, function(party)
  local refusal = Act.unless_member(party, Request.target)
  if refusal then
    return refusal
  end
  party.host = Request.target
  Store.commit(party)
end)
