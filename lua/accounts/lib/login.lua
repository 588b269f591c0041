-- What a login writes to the user's record.
-- include: lib/appearance, lib/clock, lib/request, lib/shard, lib/user_job, accounts/lib/keys

---@class Request
---@field user string
---@field address? string the digest of a guest's address
---@field has_boards boolean

local Login = {
  -- A new record expires after this long, unless presence extends it when the user comes online.
  NEW_RECORD_TTL_MS = 60000,
  keys = account_keys(KEYS[1], Request.user),
  profile = KEYS[1] .. ':profile:' .. Request.user,
}

--- Stores a guest's address, and makes sure that the record has a TTL.
function Login.touch_record()
  if Request.address then
    redis.call('HSET', Login.keys.record, 'address', Request.address)
  end
  redis.call('PEXPIRE', Login.keys.record, Login.NEW_RECORD_TTL_MS, 'NX')
end

--- Gives the user this name, unless a later token has given them another. Returns the name that they then have.
---@param name string
---@param issued_ms number? when the token with this name was issued
---@return string
function Login.set_name(name, issued_ms)
  local record = Login.keys.record
  local current, named_ms = unpack(redis.call('HMGET', record, 'name', 'named'))
  if current == name or current and named_ms and issued_ms and issued_ms < named_ms + 0 then
    return current
  end
  local in_profile = redis.call('HGET', Login.profile, 'name')
  local former = current or in_profile
  redis.call('HSET', record, 'name', name)
  if in_profile then
    redis.call('HSET', Login.profile, 'name', name)
    Appearance.write(KEYS[1], Request.user)
  end
  if former and former ~= name then
    redis.call('HSET', record, 'named', Clock.digits(issued_ms or 0))
    Shard.announce_user(KEYS[1], Request.user)
  end
  -- Boards are updated even if no former name is known, because a score can outlast the record that had it.
  if Request.has_boards and former ~= name and not Shard.is_guest(Request.user) then
    UserJob.add(KEYS[1], cjson.encode({ rename = { Request.user, former or '' } }), Clock.ms)
  end
  return name
end
