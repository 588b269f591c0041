-- Reads the backend's jobs that come after a position, soonest first.
-- Key: a shard of jobs. Result: jobs.
-- include: lib/guard, lib/request, jobs/lib/job
-- flags: allow-oom

---@class Request
---@field after string
---@field count integer

local jobs, from = {}, '(' .. Request.after
for _, position in ipairs(redis.call('ZRANGEBYLEX', Job.listed, from, '+', 'LIMIT', 0, Request.count)) do
  local job = Job.load(position:match(':(.*)'))
  jobs[#jobs + 1] = job
  if not job then
    redis.call('ZREM', Job.listed, position)
  end
end
return Reply.ok({ jobs = Reply.list(jobs) })
