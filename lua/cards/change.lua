-- Changes some fields of a user's card, or none.
-- Key: the user's shard. Request: user, saturate, nonce?, and changes, a list of {name, min, max, bits, set?, add?}.
-- Result: each stored field's value, in digits.

local earlier = Nonce.recall()
if earlier then
  return { 1, earlier }
end

local shard = KEYS[1]
local columns, number, values = Card.columns(shard), Index.find(shard, Request.user), {}
for name, column in pairs(columns) do
  values[name] = number and Card.get(shard, column, number) or column.min
end

for _, change in ipairs(Request.changes) do
  local name, min, max = change.name, change.min, change.max
  local column = columns[name]
  if column and (column.min ~= min or column.bits ~= change.bits) then
    return Reply.refuse('conflict', name .. ': a node with other settings for this field has stored it')
  end
  if not change.set then
    -- During a deploy, a node with a higher max may have stored more. Saturating must not take that away.
    max = math.max(max, values[name] or min)
  end
  -- BITFIELD's own OVERFLOW knows only the limits of the bits.
  local before = change.set or values[name] or min
  local start = change.set and math.max(min, math.min(before, max)) or before
  local sum = start + (change.add or 0)
  values[name] = math.max(min, math.min(sum, max))
  if not Request.saturate and (start ~= before or values[name] ~= sum) then
    return Reply.refuse('conflict', string.format('%s: would leave its range, from %d to %d', name, min, max))
  end
end

number = number or Index.add(shard, Request.user)
for _, change in ipairs(Request.changes) do
  local column, value = columns[change.name], values[change.name]
  if not column or value > column.highest then
    column = { name = change.name, min = change.min, bits = change.bits, highest = value }
    Card.describe(shard, column)
  end
  Card.set(shard, column, number, value)
end

local digits = {}
for name, value in pairs(values) do
  digits[name] = Clock.digits(value)
end
local reply = Reply.ok(digits)
Nonce.record(reply[2])
return reply
