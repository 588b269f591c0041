-- The entries in a square of a cell. A square with too many is quartered, again and again towards the searcher.
-- In Z-order, a square's entries have the codes from its `code` to just below `code + side * side`.
-- Key: the area. Arguments: cell; the square's code, x, y and side; offset, for a square of side 1; the searcher's
--   x and y; count.
-- Result: the entries of one square; that square, if it has more; the other squares that are not empty.
--   A square is its code, x, y, side, and the number of its entries.
-- include: nearby/lib/area
-- flags: allow-oom

local key, offset, count = Area.cell(ARGV[1]), ARGV[6] + 0, ARGV[9] + 0
local searcher_x, searcher_y = ARGV[7] + 0, ARGV[8] + 0

---@param code number
---@param x number
---@param y number
---@param side number
---@return number[]
local function new_square(code, x, y, side)
  return { code, x, y, side, redis.call('ZCOUNT', key, code, code + side * side - 1) }
end

---@param square number[]
---@return number
local function remoteness(square)
  local _, x, y, side = unpack(square)
  return (x + side / 2 - searcher_x) ^ 2 + (y + side / 2 - searcher_y) ^ 2
end

local square, others = new_square(ARGV[2] + 0, ARGV[3] + 0, ARGV[4] + 0, ARGV[5] + 0), {}
while square[5] > count and square[4] > 1 do
  local code, x, y, side = unpack(square)
  local half, nearest = side / 2, nil
  for index = 0, 3 do
    local part = new_square(code + index * half * half, x + index % 2 * half, y + math.floor(index / 2) * half, half)
    if part[5] > 0 then
      if not nearest or remoteness(part) < remoteness(nearest) then
        nearest, part = part, nearest
      end
      others[#others + 1] = part
    end
  end
  square = assert(nearest)
end

local code, _, _, side, size = unpack(square)
local entries = redis.call('ZRANGEBYSCORE', key, code, code + side * side - 1, 'LIMIT', offset, count)
return { entries, size > offset + count and square, others }
