-- Counts the scores in a range, its ends included.
-- Key: the board's partition. Result: count.
-- include: lib/guard, lib/request, boards/lib/board
-- flags: allow-oom

---@class Request
---@field period string
---@field named boolean whether the caller gave the period's id
---@field guild? string
---@field min? integer
---@field max? integer

local ranking = Board.ranking(Request.period, Request.guild)
return Board.refuse_unknown(Request.period, Request.named)
  or Reply.ok({ count = redis.call('ZCOUNT', ranking, Request.min or '-inf', Request.max or '+inf') })
