-- What a login writes to the user's record.
-- include: lib/appearance, lib/changes, lib/clock, lib/shard, lib/user_job, accounts/lib/keys

-- A new record expires after this long, unless presence extends it when the user comes online.
local Login = { NEW_RECORD_TTL_MS = '60000' }

--- Sets a field of a record that may not exist yet.
---@param record string
---@param field string
---@param value string
function Login.write(record, field, value)
  redis.call('HSET', record, field, value)
  redis.call('PEXPIRE', record, Login.NEW_RECORD_TTL_MS, 'NX')
end

--- Gives the user this name, unless a later token has given them another. Returns the name that they then have.
---@param shard string
---@param user string
---@param name string
---@param issued_ms number? when the token with this name was issued
---@param has_boards boolean
---@return string
function Login.set_name(shard, user, name, issued_ms, has_boards)
  local record = account_keys(shard, user).record
  local current, named_ms = unpack(redis.call('HMGET', record, 'name', 'named'))
  if current == name or current and named_ms and issued_ms and issued_ms < named_ms + 0 then
    return current
  end
  local profile = shard .. ':profile:' .. user
  local in_profile = redis.call('HGET', profile, 'name')
  local former = current or in_profile
  Login.write(record, 'name', name)
  Changes.note(shard, 'users', user)
  if in_profile then
    redis.call('HSET', profile, 'name', name)
    Changes.note(shard, 'user_settings', user)
    Appearance.write(shard, user)
  end
  if former and former ~= name then
    redis.call('HSET', record, 'named', Clock.digits(issued_ms or 0))
    Shard.announce_user(shard, user)
  end
  -- Boards are updated even if no former name is known, because a score can outlast the record that had it.
  if has_boards and former ~= name and not Shard.is_guest(user) then
    UserJob.add(shard, cjson.encode({ rename = { user, former or '' } }), Clock.ms)
  end
  return name
end
