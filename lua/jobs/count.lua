-- Counts the jobs that the API did not schedule, nearly all of which are webhook events.
-- Key: a shard of jobs.
-- include: lib/guard, jobs/lib/job
-- flags: allow-oom

return redis.call('HLEN', Job.records) - redis.call('ZCARD', Job.listed)
