-- Gives an account its guest's entry in every period that is kept. The entry keeps its stamp, and so its rank.
-- Key: the board's partition. Result: cursor. Publishes if a top has changed.
-- include: lib/guard, lib/request, boards/lib/bans, boards/lib/board, boards/lib/user_entries
-- flags: allow-oom

---@class Request
---@field guest string
---@field user string
---@field name string
---@field keep table<string, 'best'|'latest'|'sum'> by board or pattern
---@field ban BanReading the account's

local MAX_EXACT = 9007199254740991

local user = Request.user

--- The account has an entry too only if a score came during the link. The board's own rule joins the two.
---@param guests table
---@param own table?
---@return table
local function joined(guests, own)
  if not own then
    return guests
  end
  local keep, score, own_score = Request.keep[Board.table_name] or 'best', guests.score + 0, own.score + 0
  if keep == 'sum' and math.abs(score + own_score) <= MAX_EXACT then
    own.score = score + own_score
  end
  local is_better = score ~= own_score and (score > own_score) == Request.descending
  return keep == 'best' and is_better and guests or own
end

local is_banned = Bans.latest(user, Request.ban).is_banned
local cursor = UserEntries.each(Request.guest, function(period)
  local guests = Board.scored_entry(period, Request.guest)
  if guests then
    local entry = joined(guests, Board.scored_entry(period, user))
    Board.remove(period, Request.guest)
    Board.remove(period, user)
    entry.user, entry.name, entry.is_hidden = user, entry.follows and Request.name or entry.name, is_banned
    Board.put(period, entry)
  end
end)
Board.publish()
return Reply.ok({ cursor = cursor })
