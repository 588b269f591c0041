-- Reads a user's penalty in one queue. It can then lift the penalty, or move it to the account that a guest has linked.
-- Key: the queue's bucket. Result: count, of their offences in the last day; and until, when they may queue again.
-- include: lib/nonce, lib/request, rooms/lib/penalty
-- flags: allow-oom

---@class Request
---@field user string
---@field lift boolean
---@field heir? string

local offences = Penalty.offences(Request.user)
if Request.heir and offences[1] then
  local merged = Penalty.offences(Request.heir)
  for _, offence in ipairs(offences) do
    table.insert(merged, offence)
  end
  table.sort(merged, function(a, b)
    return a.at < b.at
  end)
  Penalty.store(Request.heir, merged)
end
if Request.lift and not Nonce.recall() then
  Penalty.store(Request.user, {})
  Nonce.record('')
end
return Reply.ok({ count = #offences, ['until'] = Penalty.ends(offences) })
