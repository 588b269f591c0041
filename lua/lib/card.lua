-- A shard's player cards. Each field has keys of its own, so adding one moves nothing:
--   <shard>:cards                Hash: field -> `<min> <bits> <the highest value ever stored>`
--   <shard>:card:<field>:<page>  String: for PER_PAGE numbers of lua/lib/index.lua, each one's value less the min

-- A page is 125 bytes a bit, which with its header just fits the allocator's multiples of 128.
local Card = { PER_PAGE = 1000 }

---@alias Column { name: string, min: number, bits: number, highest: number }

--- The fields as they were stored, whatever this node's settings say.
---@param shard string
---@return table<string, Column>
function Card.columns(shard)
  local stored, columns = redis.call('HGETALL', shard .. ':cards'), {}
  for at = 1, #stored, 2 do
    local name, min, bits, highest = stored[at], stored[at + 1]:match('(%S+) (%S+) (%S+)')
    columns[name] = { name = name, min = tonumber(min), bits = tonumber(bits), highest = tonumber(highest) }
  end
  return columns
end

---@param shard string
---@param column Column
function Card.describe(shard, column)
  redis.call('HSET', shard .. ':cards', column.name, string.format('%d %d %d', column.min, column.bits, column.highest))
end

--- A value's key, and its type and offset for BITFIELD.
---@param shard string
---@param column Column
---@param number number
---@return string, string, string
function Card.place(shard, column, number)
  local page = shard .. ':card:' .. column.name .. ':' .. math.floor(number / Card.PER_PAGE)
  return page, 'u' .. column.bits, '#' .. number % Card.PER_PAGE
end

---@param shard string
---@param column Column
---@param number number
---@return number
function Card.get(shard, column, number)
  local page, kind, offset = Card.place(shard, column, number)
  return column.min + redis.call('BITFIELD', page, 'GET', kind, offset)[1]
end

---@param shard string
---@param column Column
---@param number number
---@param value number within the field's range
function Card.set(shard, column, number, value)
  local page, kind, offset = Card.place(shard, column, number)
  -- Touching the last value makes a new page at its full size. Grown bit by bit, it would be given twice the room.
  local last = '#' .. Card.PER_PAGE - 1
  redis.call('BITFIELD', page, 'INCRBY', kind, last, 0, 'SET', kind, offset, string.format('%d', value - column.min))
end

---@param shard string
---@param number number
function Card.clear(shard, number)
  for _, column in pairs(Card.columns(shard)) do
    if Card.get(shard, column, number) ~= column.min then
      Card.set(shard, column, number, column.min)
    end
  end
end
