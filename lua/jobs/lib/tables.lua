-- The table `jobs`: task, due_at, user_id, is_listed, and kind, which Rust fills in.
-- Leases and attempts are not recorded. A job that is loaded falls due at its first time, which may have passed.
-- include: lib/tables, jobs/lib/job

local JOBS_PER_LIST = 100

Tables.jobs = {
  read = function(_, id)
    local job = Job.load(id)
    return { job and { job.task, job.at, job.user or false, job.listed and 1 or 0 } }
  end,

  remove = function(_, id)
    local job = Job.load(id)
    if job then
      Job.remove(job)
    end
  end,

  add = function(_, rows)
    for _, row in ipairs(rows) do
      local id, task, at, user, is_listed = unpack(row)
      Job.add({ id = id, at = at + 0, task = task, attempts = 0, listed = is_listed == '1' or nil, user = user or nil })
    end
  end,

  list = function(shard, suffix, found, cursor)
    if suffix == 'jobs' and string.find(shard, '{j:', 1, true) then
      local page = redis.call('HSCAN', Job.records, cursor, 'COUNT', JOBS_PER_LIST)
      for index = 1, #page[2], 2 do
        found(page[2][index])
      end
      return page[1]
    end
  end,
}
