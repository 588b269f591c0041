-- Reads a user's open batch, and the closed one if there is any.
-- Key: the user's shard. Result: open and closed, each with since and entries.
-- include: lib/request, offline/lib/missed
-- flags: allow-oom

---@class Request
---@field user string

local record = Missed.load(KEYS[1], Request.user)
return Reply.ok({ open = record.open, closed = record.closed })
