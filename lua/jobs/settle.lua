-- Ends an attempt: acknowledges the job, or with `again_ms` sets the time of the next, unless it has been taken over.
-- Key: a shard of jobs. Request: id; again_ms and lease_ends, or neither. Result: nothing.

local job = Job.load(Request.id)
if job and not Request.again_ms then
  Job.remove(job)
elseif job and tonumber(redis.call('ZSCORE', Job.due, job.id)) == Request.lease_ends then
  redis.call('ZADD', Job.due, Clock.ms + Request.again_ms, job.id)
end
return Reply.ok({})
