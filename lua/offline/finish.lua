-- Removes a user's closed batch, and moves their job on to the open one. Another node may have done so already.
-- Key: the user's shard. Result: nothing.
-- include: lib/clock, lib/request, offline/lib/missed
-- flags: allow-oom

---@class Request
---@field user string
---@field taken integer the batch's
---@field quiet_ms integer how long the user now gets no webhook

local record = Missed.load(KEYS[1], Request.user)
if record.closed and record.closed.taken == Request.taken then
  record.closed, record.quiet_until = nil, Clock.ms + Request.quiet_ms
  Missed.settle(KEYS[1], Request.user, record)
end
return Reply.ok({})
