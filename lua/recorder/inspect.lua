-- Compares a partition with the database, and closes it if it is behind. Batched.
-- Key: the partition.
-- Arguments: database, version (the database's, as last read), is_new (1 if the database has nothing of the partition
--   yet), is_fresh (0 if the database is away), node, max_backlog.
-- Result: the fields of `Inspection` in scripts.rs; nil if only the database can tell whether the partition is new.
-- include: lib/batch, lib/clock, recorder/lib/identity, recorder/lib/partition
-- flags: allow-oom

-- A backlog that is written within this time is not refused, however long it is.
local PROMPT_MS = 2000

--- Opens a partition that has no state, if it is known to have lost nothing. All its data will be copied.
---@param partition string
---@param state table<string, string>
---@param database string
---@param is_new boolean
local function open(partition, state, database, is_new)
  local earlier, detached_at = string.match(redis.call('GETDEL', partition .. ':sql:detached') or '', '^(.*) (%d+)$')
  local version = earlier and Identity.may_use(database, earlier) and detached_at or is_new and '0'
  if version then
    local opened = Clock.digits(Clock.ms)
    Partition.update(partition, state, { status = 'ready', applied = version, taken = version, opened = opened })
  end
end

---@param partition string
---@param state table<string, string>
---@param version string
---@param is_fresh boolean
---@return boolean
local function is_behind(partition, state, version, is_fresh)
  if not state.status or state.status == 'loading' or state.taken + 0 < version + 0 then
    return true
  end
  return not Partition.acknowledge(partition, state, version) and is_fresh and state.applied + 0 < version + 0
end

return Batch.each(function(partition, database, version, is_new, is_fresh, node, max_backlog)
  local state = Partition.read(partition)
  if state.database and not Identity.may_use(database, state.database) then
    return { 'foreign', 0, false, 0, 0, 0 }
  elseif not state.status and is_new == '1' and is_fresh == '0' then
    return nil
  elseif not state.status then
    open(partition, state, database, is_new == '1')
  end
  local must_load = is_behind(partition, state, version, is_fresh == '1')
  local changed = partition .. ':sql:changed'
  local backlog = redis.call('ZCARD', changed)
  local since = state.since or backlog > 0 and redis.call('ZRANGE', changed, 0, 0, 'WITHSCORES')[2]
  local age_ms = since and math.max(Clock.ms - since, 0)

  local is_full = backlog >= max_backlog + 0 and (is_fresh == '0' or age_ms > PROMPT_MS)
  local status = must_load and 'loading' or is_full and 'full' or 'ready'
  if status == 'loading' and state.status ~= 'loading' then
    Partition.update(partition, state, { holder = false, ['until'] = false })
  end
  Partition.update(partition, state, { database = database, status = status })
  return {
    status,
    backlog,
    age_ms,
    state.applied or 0,
    Partition.is_free_for(state, node) and 1 or 0,
    math.max(Clock.ms - (state.opened or 0), 0),
  }
end)
