-- Sets the time of a scheduled job's next run, unless the caller has lost its lease.
-- Key: a shard of jobs. Result: nothing.
-- include: lib/clock, lib/guard, lib/request, jobs/lib/job, jobs/lib/retrying
-- flags: allow-oom

---@class Request
---@field id string
---@field lease_ends integer
---@field delay_ms integer
---@field retry? Retry if the job failed to deliver a webhook event

local job = Job.load(Request.id)
if job and tonumber(redis.call('ZSCORE', Job.due, job.id)) == Request.lease_ends then
  job.retrying = Request.retry and Request.retry.type
  Job.reschedule(job, Clock.ms + Request.delay_ms)
  if Request.retry then
    Retrying.note(job.id, Request.retry, Clock.ms)
  end
end
return Reply.ok({})
