-- A shard's player cards. Each field has keys of its own, so adding one moves nothing:
--   <shard>:cards                Hash: field -> `<min> <bits> <the highest value ever stored> <initial>`, and then
--                                ` <page>=<min>,<bits>` for each page that has an earlier layout
--   <shard>:card:<field>:<page>  String: for PER_PAGE users by number, each one's value less the min
-- `initial` is the value of a user who has none: the field's first min. Where it is absent, it is the min.
-- include: lib/changes

-- A page takes 125 bytes for each bit of the field's width. With its header, that just fits
-- the allocator's multiples of 128.
local Card = { PER_PAGE = 1000 }

---@alias Column { name: string, min: number, bits: number, highest: number, initial: number, narrow_pages: string }
---@alias Page { key: string, min: number, bits: number, kind: string, listed_as: string? }

---@param shard string
---@return string
function Card.shard_index(shard)
  return string.match(shard, '{u:(%d+)}')
end

--- The fields as they were stored, whatever this node's settings say.
---@param shard string
---@return table<string, Column>
function Card.columns(shard)
  local stored, columns = redis.call('HGETALL', shard .. ':cards'), {}
  for at = 1, #stored, 2 do
    local name, min, bits, highest, initial, pages = stored[at], stored[at + 1]:match('(%S+) (%S+) (%S+) ?(%S*)(.*)')
    columns[name] = {
      name = name,
      min = tonumber(min),
      bits = tonumber(bits),
      highest = tonumber(highest),
      initial = tonumber(initial) or tonumber(min),
      narrow_pages = pages,
    }
  end
  return columns
end

---@param shard string
---@param column Column
function Card.describe(shard, column)
  local record = string.format('%d %d %d %d', column.min, column.bits, column.highest, column.initial)
  redis.call('HSET', shard .. ':cards', column.name, record .. column.narrow_pages)
  Changes.note(shard, 'card_fields', Card.shard_index(shard))
end

--- The page that has a user's value.
---@param shard string
---@param column Column
---@param number number
---@return Page
function Card.page(shard, column, number)
  local index = math.floor(number / Card.PER_PAGE)
  local listed_as, min, bits = string.match(column.narrow_pages, '( ' .. index .. '=(%-?%d+),(%d+))')
  return {
    key = shard .. ':card:' .. column.name .. ':' .. index,
    min = tonumber(min) or column.min,
    bits = tonumber(bits) or column.bits,
    kind = 'u' .. (bits or column.bits),
    listed_as = listed_as,
  }
end

--- A missing page reads as zeros, which stand for the min. That is wrong once the min is below the initial value.
---@param page Page
---@param column Column
---@return boolean
function Card.needs_filling(page, column)
  return column.initial ~= page.min and redis.call('EXISTS', page.key) == 0
end

--- Writes a whole page.
---@param page Page
---@param value_at fun(nth: number): number
function Card.fill(page, value_at)
  local words = {}
  for nth = 1, Card.PER_PAGE do
    local at = 4 * nth
    words[at - 3], words[at - 2], words[at - 1] = 'SET', page.kind, string.format('#%d', nth - 1)
    words[at] = string.format('%d', value_at(nth) - page.min)
  end
  redis.call('DEL', page.key)
  redis.call('BITFIELD', page.key, unpack(words))
end

---@param shard string
---@param column Column
---@param number number
---@return number
function Card.get(shard, column, number)
  local page = Card.page(shard, column, number)
  if Card.needs_filling(page, column) then
    return column.initial
  end
  return page.min + redis.call('BITFIELD', page.key, 'GET', page.kind, '#' .. number % Card.PER_PAGE)[1]
end

---@param shard string
---@param column Column
---@param number number
---@param value number that the user's page holds, as every page does the initial value
function Card.set(shard, column, number, value)
  local page = Card.page(shard, column, number)
  if Card.needs_filling(page, column) then
    Card.fill(page, function()
      return column.initial
    end)
  end
  -- Touching the last value makes a new page at its full size. Grown bit by bit, it would be given twice the room.
  local last, offset, stored = '#' .. Card.PER_PAGE - 1, '#' .. number % Card.PER_PAGE, value - page.min
  redis.call('BITFIELD', page.key, 'INCRBY', page.kind, last, 0, 'SET', page.kind, offset, string.format('%d', stored))
end

---@param shard string
---@param number number
function Card.clear(shard, number)
  for _, column in pairs(Card.columns(shard)) do
    if Card.get(shard, column, number) ~= column.initial then
      Card.set(shard, column, number, column.initial)
    end
  end
end
