-- Takes one of the backend's jobs off the schedule.
-- Key: the job's shard. Result: began, whether any node has claimed it.
-- include: lib/guard, lib/nonce, lib/request, jobs/lib/job
-- flags: allow-oom

---@class Request
---@field id string

local earlier = Nonce.recall()
if earlier then
  return Reply.ok({ began = earlier == 'true' })
end
local job = Job.load(Request.id)
if not job or not job.listed then
  return Reply.refuse('not_found', 'no job that is waiting has that id', 'no_such_job')
end
Job.remove(job)
Nonce.record(tostring(job.attempts > 0))
return Reply.ok({ began = job.attempts > 0 })
