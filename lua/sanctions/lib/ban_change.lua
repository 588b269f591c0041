-- Other slots have data that depends on whether a user is banned, so each change of a ban leaves a job.
-- include: lib/clock, lib/user_job

local BanChange = {}

--- Adds the job `BanChanged` of src/features/sanctions/jobs.rs, if the sanction is a ban.
---@param shard string
---@param user string
---@param field string
function BanChange.note(shard, user, field)
  if field == 'ban' then
    UserJob.add(shard, cjson.encode({ ban_change = user }), Clock.ms)
  end
end
