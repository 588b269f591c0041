-- Ends an entry that its queue's settings have ceased to allow.
-- Key: the queue's bucket. Publishes the entry.
-- include: lib/request, seats/lib/group, matchmaking/lib/entry, matchmaking/lib/pool
-- flags: allow-oom

---@class Request
---@field entry string its id
---@field summary string its member of the pool
---@field order string

Pool.take_out(Request.summary, Request.order)
Pool.note_change(Request.order)
local entry = Group.load(Request.entry)
if entry and entry.entry then
  Entry.finish(entry, 'closed')
end
return Reply.ok({})
