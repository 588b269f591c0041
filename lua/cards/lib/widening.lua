-- Makes room for values that need more bits or a lower min. Storing a whole shard's values again would block Redis
-- for too long. So only the field's record changes, and lists the pages that still have an earlier layout. Such a page
-- is stored again when it gets a value that does not fit.
-- include: cards/lib/card, cards/lib/user_number

local Widening = {}

---@param layout {min: number, bits: number} a column or a page
---@param value number
---@return boolean
function Widening.is_needed(layout, value)
  return value < layout.min or value - layout.min >= 2 ^ layout.bits
end

--- The column that holds all that `narrow` does, and the range from `min` to `max`.
---@param shard string
---@param narrow Column
---@param min number
---@param max number
---@return Column
function Widening.widen(shard, narrow, min, max)
  local pages = {}
  for first = 0, UserNumber.count(shard) - 1, Card.PER_PAGE do
    local page = Card.page(shard, narrow, first)
    if not page.listed_as and redis.call('EXISTS', page.key) == 1 then
      pages[#pages + 1] = string.format(' %d=%d,%d', first / Card.PER_PAGE, page.min, page.bits)
    end
  end
  local wide = {
    name = narrow.name,
    min = math.min(narrow.min, min),
    bits = narrow.bits,
    highest = narrow.highest,
    initial = narrow.initial,
    narrow_pages = narrow.narrow_pages .. table.concat(pages),
  }
  while Widening.is_needed(wide, math.max(max, wide.highest, wide.initial)) do
    wide.bits = wide.bits + 1
  end
  Card.describe(shard, wide)
  return wide
end

--- Gives a user's page the column's layout, if it has an earlier one in which `value` does not fit.
---@param shard string
---@param column Column
---@param number number
---@param value number
function Widening.widen_page(shard, column, number, value)
  local narrow = Card.page(shard, column, number)
  if not Widening.is_needed(narrow, value) then
    return
  end
  local reads = {}
  for nth = 1, Card.PER_PAGE do
    reads[3 * nth - 2], reads[3 * nth - 1], reads[3 * nth] = 'GET', narrow.kind, string.format('#%d', nth - 1)
  end
  local stored = redis.call('EXISTS', narrow.key) == 1 and redis.call('BITFIELD', narrow.key, unpack(reads))
  local from, to = string.find(column.narrow_pages, narrow.listed_as, 1, true)
  column.narrow_pages = string.sub(column.narrow_pages, 1, from - 1) .. string.sub(column.narrow_pages, to + 1)
  Card.fill(Card.page(shard, column, number), function(nth)
    return stored and narrow.min + stored[nth] or column.initial
  end)
  Card.describe(shard, column)
end
