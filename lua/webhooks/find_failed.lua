-- Reads one failed event.
-- Key: the failed events. Result: record; nothing if a request with this nonce has removed the event.
-- include: lib/nonce, lib/request, webhooks/lib/failed
-- flags: allow-oom

---@class Request
---@field id string

if Nonce.recall() then
  return Reply.ok({})
end
local record = Failed.load(Request.id)
if not record then
  return Reply.refuse('not_found', 'no failed event has that id', 'no_such_event')
end
return Reply.ok({ record = record })
