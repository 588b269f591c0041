-- Reads the notices that wait for a user.
-- Key: the shard of the user's scheduled jobs. Result: jobs.
-- include: lib/guard, lib/request, jobs/lib/job
-- flags: allow-oom

---@class Request
---@field user string
---@field erase boolean whether to cancel them too

local jobs = Job.of_user(Request.user)
for _, job in ipairs(Request.erase and jobs or {}) do
  Job.remove(job)
end
return Reply.ok({ jobs = Reply.list(jobs) })
