-- The fields of a user's card that differ from a new user's.
-- Key: the user's shard. Argument: user. Result: for each, the fields of `ChangedField` in transfer.rs.
-- include: lib/guard, cards/lib/card, cards/lib/user_number
-- flags: allow-oom

local shard, user = KEYS[1], ARGV[1]

local number, fields = UserNumber.find(shard, user), {}
for name, column in pairs(number and Card.columns(shard) or {}) do
  local value = Card.get(shard, column, number --[[@as number]])
  if value ~= column.initial then
    fields[#fields + 1] = { name, value, column.initial, column.min, column.highest, column.bits }
  end
end
return fields
