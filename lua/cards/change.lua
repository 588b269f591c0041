-- Changes some fields of a user's card, or none.
-- Key: the user's shard. Result: each stored field's value, in digits.
-- include: lib/backlog_limit, lib/clock, lib/guest_data, lib/lasting_nonce, lib/linked_guest, lib/nonce, lib/request
-- include: cards/lib/card, cards/lib/new_number, cards/lib/user_number, cards/lib/widening, cards/lib/link_mark

---@class FieldChange
---@field name string
---@field min integer
---@field max integer
---@field bits integer
---@field initial integer
---@field set? integer
---@field add? integer

---@class Request
---@field user string
---@field changes FieldChange[]
---@field saturate? boolean
---@field guest? string if the changes are this guest's card

local earlier = Nonce.recall()
if earlier then
  return { 1, earlier }
elseif LinkedGuest.is(KEYS[1], Request.user) then
  -- The card may have been copied already. The retry goes to the account.
  return Reply.refuse('unavailable', "a guest's data is moving to their account; try again")
elseif Request.guest and redis.call('GET', LinkMark.key(KEYS[1], Request.user)) == Request.guest then
  return Reply.ok({})
end

local shard = KEYS[1]
local columns, number, values = Card.columns(shard), UserNumber.find(shard, Request.user), {}
for name, column in pairs(columns) do
  values[name] = number and Card.get(shard, column, number) or column.initial
end

for _, change in ipairs(Request.changes) do
  local name, min, max = change.name, change.min, change.max
  local held = values[name] or change.initial
  if not change.set then
    -- During a deploy, a node with a wider range may have stored a value outside this one. Saturating must keep it.
    min, max = math.min(min, held), math.max(max, held)
  end
  -- BITFIELD's own OVERFLOW knows only the limits of the bits.
  local before = change.set or held
  local start = change.set and math.max(min, math.min(before, max)) or before
  local sum = start + (change.add or 0)
  values[name] = math.max(min, math.min(sum, max))
  if not Request.saturate and (start ~= before or values[name] ~= sum) then
    local message = string.format('%s: would leave its range, from %d to %d', name, min, max)
    return Reply.refuse('conflict', message, 'out_of_range')
  end
end

number = number or NewNumber.assign(shard, Request.user)
GuestData.mark_owner(shard, Request.user)
Changes.note(shard, 'cards', Request.user)
if Request.guest then
  LinkMark.set(shard, Request.user, Request.guest)
end
for _, change in ipairs(Request.changes) do
  local column, value = columns[change.name], values[change.name]
  if not column then
    local initial = change.initial
    column = {
      name = change.name, min = initial, bits = change.bits, highest = initial, initial = initial, narrow_pages = '',
    }
    Card.describe(shard, column)
  end
  -- Not sooner, so that a wider range can be taken back until a card has used it.
  if Widening.is_needed(column, value) then
    column = Widening.widen(shard, column, value < column.min and change.min or column.min, change.max)
  end
  if value > column.highest then
    column.highest = value
    Card.describe(shard, column)
  end
  Widening.widen_page(shard, column, number, value)
  Card.set(shard, column, number, value)
end

local digits = {}
for name, value in pairs(values) do
  digits[name] = Clock.digits(value)
end
local reply = Reply.ok(digits)
Nonce.record(reply[2])
Nonce.make_lasting()
return reply
