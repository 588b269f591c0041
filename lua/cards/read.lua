-- A user's stored card. Batched.
-- Key: the user's shard. Argument: user. Result: each stored field's name and value.
-- include: lib/batch, lib/guard, cards/lib/card, cards/lib/user_number
-- flags: allow-oom

local columns_of = {}

return Batch.each(function(shard, user)
  local number, values = UserNumber.find(shard, user), {}
  if number then
    columns_of[shard] = columns_of[shard] or Card.columns(shard)
    for name, column in pairs(columns_of[shard]) do
      values[#values + 1] = name
      values[#values + 1] = Card.get(shard, column, number)
    end
  end
  return values
end)
