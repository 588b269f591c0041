-- Schedules one of lobbyd's own jobs, unless a job has its id.
-- Key: a shard of jobs. Result: nothing.
-- include: lib/backlog_limit, lib/clock, lib/request, jobs/lib/job

---@class Request
---@field id string
---@field task string the job's JSON
---@field delay_ms integer
---@field latest? integer a job that is already there falls due no later than this time

local id = Request.id
if redis.call('HEXISTS', Job.records, id) == 0 or not redis.call('ZSCORE', Job.due, id) then
  Job.add({ id = id, at = Clock.ms + Request.delay_ms, task = Request.task, attempts = 0 })
elseif Request.latest then
  redis.call('ZADD', Job.due, 'LT', Request.latest, id)
end
return Reply.ok({})
