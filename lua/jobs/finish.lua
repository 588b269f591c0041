-- Removes a scheduled job that is done.
-- Key: a shard of jobs. Result: nothing.
-- include: lib/guard, lib/request, jobs/lib/job
-- flags: allow-oom

---@class Request
---@field id string

local job = Job.load(Request.id)
if job then
  Job.remove(job)
end
return Reply.ok({})
