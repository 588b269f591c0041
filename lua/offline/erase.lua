-- Deletes what has come for a user, and its job.
-- Key: the user's shard. Result: nothing.
-- include: lib/request, offline/lib/missed
-- flags: allow-oom

---@class Request
---@field user string

Missed.settle(KEYS[1], Request.user, {})
return Reply.ok({})
