-- The tables `card_fields`, `unnamed_cards` and `cards`. A card has a row for each value that is not the initial one.
-- The index of numbers has only digests of ids, so a copy of all cards cannot tell whose most of them are. It writes
-- each under its digest, to `unnamed_cards`. Those rows are deleted when the card is written under its user's id.
-- include: lib/clock, lib/guest_data, lib/tables, cards/lib/card, cards/lib/new_number, cards/lib/user_number
-- include: cards/lib/link_mark, cards/lib/widening

local CardRows = { VALUES_PER_LIST = 1500 }

---@param shard string
---@param field string from UserNumber.field
---@return number?
function CardRows.number(shard, field)
  return tonumber(redis.call('HGET', UserNumber.key(shard, field, UserNumber.count(shard)), field))
end

---@param digest string 24 hex digits
---@return string
function CardRows.field(digest)
  local function word(nth)
    return tonumber(digest:sub(8 * nth - 7, 8 * nth), 16)
  end
  return struct.pack('>I4I4I4', word(1), word(2), word(3))
end

--- field, value, initial.
---@param shard string
---@param number number?
---@return any[][]
function CardRows.read(shard, number)
  CardRows.columns = CardRows.columns or Card.columns(shard)
  local rows = {}
  for name, column in pairs(number and CardRows.columns or {}) do
    local value = Card.get(shard, column, number --[[@as number]])
    if value ~= column.initial then
      rows[#rows + 1] = { name, Clock.digits(value), Clock.digits(column.initial) }
    end
  end
  return rows
end

--- The column, widened if need be, that holds all from `least` to `most`.
---@param shard string
---@param column Column
---@param least number
---@param most number
---@return Column
function CardRows.make_room(shard, column, least, most)
  if Widening.is_needed(column, least) or Widening.is_needed(column, most) then
    column = Widening.widen(shard, column, least, most)
  end
  column.highest = math.max(column.highest, most)
  Card.describe(shard, column)
  return column
end

--- Stores rows with one command for each page.
---@param shard string
---@param rows any[][]
---@param at integer the position of `field` in a row. The cell before it names the user.
---@param field_of fun(user: string): string
---@param has_old_values boolean
function CardRows.add(shard, rows, at, field_of, has_old_values)
  local fields, owners = {}, {}
  for index, row in ipairs(rows) do
    if index == 1 or row[at - 1] ~= rows[index - 1][at - 1] then
      fields[#fields + 1] = field_of(row[at - 1])
    end
    owners[index] = #fields
  end
  local numbers = NewNumber.assign_all(shard, fields)
  for _, number in ipairs(has_old_values and numbers or {}) do
    Card.clear(shard, number)
  end

  local pages = {}
  for index, row in ipairs(rows) do
    local number, value = numbers[owners[index]], row[at + 1] + 0
    local name = row[at] .. ':' .. math.floor(number / Card.PER_PAGE)
    local page = pages[name] or { row = row, least = value, most = value, numbers = {}, values = {} }
    pages[name], page.least, page.most = page, math.min(page.least, value), math.max(page.most, value)
    page.numbers[#page.numbers + 1], page.values[#page.values + 1] = number, value
  end

  local columns = Card.columns(shard)
  for _, page in pairs(pages) do
    local name, initial, first = page.row[at], page.row[at + 2] + 0, page.numbers[1]
    -- A merge can bring a card to a shard that has never stored its field.
    local column = columns[name]
      or { name = name, min = initial, bits = 1, highest = initial, initial = initial, narrow_pages = '' }
    column = CardRows.make_room(shard, column, page.least, page.most)
    columns[name] = column
    Widening.widen_page(shard, column, first, page.least)
    Widening.widen_page(shard, column, first, page.most)
    -- This makes the page if there is none.
    Card.set(shard, column, first, page.values[1])
    local layout, words = Card.page(shard, column, first), {}
    for index, number in ipairs(page.numbers) do
      words[4 * index - 3], words[4 * index - 2] = 'SET', layout.kind
      words[4 * index - 1] = string.format('#%d', number % Card.PER_PAGE)
      words[4 * index] = Clock.digits(page.values[index] - layout.min)
    end
    redis.call('BITFIELD', layout.key, unpack(words))
  end
end

-- field, min, bits, highest, initial. A record is all the fields of one shard.
Tables.card_fields = {
  read = function(shard)
    local rows = {}
    for name, column in pairs(Card.columns(shard)) do
      local min, highest, initial = Clock.digits(column.min), Clock.digits(column.highest), Clock.digits(column.initial)
      rows[#rows + 1] = { name, min, column.bits, highest, initial }
    end
    return rows
  end,

  -- The pages cannot be read without their layout, which only ever widens.
  remove = function() end,

  -- The users keep their numbers, which activity uses too.
  clear = function(shard)
    for _, column in pairs(Card.columns(shard)) do
      for first = 0, UserNumber.count(shard) - 1, Card.PER_PAGE do
        redis.call('UNLINK', Card.page(shard, column, first).key)
      end
    end
    redis.call('UNLINK', shard .. ':cards')
    CardRows.columns = nil
  end,

  add = function(shard, rows)
    local columns = Card.columns(shard)
    for _, row in ipairs(rows) do
      local name, min, bits, highest, initial = row[2], row[3] + 0, row[4] + 0, row[5] + 0, row[6] + 0
      local stored = { name = name, min = min, bits = bits, highest = highest, initial = initial, narrow_pages = '' }
      CardRows.make_room(shard, columns[name] or stored, min, highest)
    end
  end,

  list = function(shard, suffix, found, cursor)
    if suffix == 'cards' and cursor == '0' then
      found(Card.shard_index(shard))
    end
  end,
}

Tables.unnamed_cards = {
  read = function(shard, _, digest)
    return CardRows.read(shard, CardRows.number(shard, CardRows.field(digest)))
  end,

  -- The rows may be gone only because the card has been written under its user's id.
  remove = function() end,

  add = function(shard, rows, load)
    CardRows.add(shard, rows, 3, CardRows.field, not load.was_empty)
  end,

  -- The index's Hashes are read in order, because a split moves users only to the last one.
  list = function(shard, suffix, found, cursor)
    if suffix ~= 'cards' then
      return nil
    end
    CardRows.columns = CardRows.columns or Card.columns(shard)
    local nth, values, per_card = cursor + 0, 0, redis.call('HLEN', shard .. ':cards')
    local hashes = per_card > 0 and UserNumber.size(UserNumber.count(shard)) or 0
    while nth < hashes and values < CardRows.VALUES_PER_LIST do
      local entries = redis.call('HGETALL', shard .. ':index:' .. nth)
      for at = 1, #entries, 2 do
        if CardRows.read(shard, entries[at + 1] + 0)[1] then
          found(Card.shard_index(shard), string.format('%08x%08x%08x', struct.unpack('>I4I4I4', entries[at])))
        end
      end
      nth, values = nth + 1, values + 1 + per_card * #entries / 2
    end
    return nth < hashes and Clock.digits(nth) or nil
  end,
}

Tables.cards = {
  read = function(shard, user)
    local rows = CardRows.read(shard, UserNumber.find(shard, user))
    local guest = redis.call('GET', LinkMark.key(shard, user))
    rows[#rows + 1] = guest and { LinkMark.FIELD .. guest, '0', '0' } or nil
    return rows
  end,

  remove = function(shard, user)
    redis.call('DEL', LinkMark.key(shard, user))
    local number = UserNumber.find(shard, user)
    if number then
      Card.clear(shard, number)
    end
  end,

  add = function(shard, rows)
    local values = {}
    for _, row in ipairs(rows) do
      if string.sub(row[2], 1, #LinkMark.FIELD) == LinkMark.FIELD then
        LinkMark.set(shard, row[1], string.sub(row[2], #LinkMark.FIELD + 1))
      else
        values[#values + 1] = row
      end
    end
    if #values == 0 then
      return
    end
    CardRows.add(shard, values, 2, function(user)
      GuestData.schedule_review(shard, user)
      return UserNumber.field(user)
    end, false)
  end,

  list = function(shard, suffix, found)
    local kind, user = string.match(suffix, '^(%a+):(.+)$')
    local is_user = (kind == 'user' or kind == 'profile') and string.find(shard, '{u:', 1, true)
    if is_user and CardRows.read(shard, UserNumber.find(shard, user))[1] then
      found(user)
    end
  end,
}
