-- What a login leaves in the user's record, for those who look them up.

local Login = { UNTIL_ARRIVAL_MS = 60000 }

--- Request.address is a digest, and only a guest's is given.
---@param name string?
function Login.note(name)
  local key, profile = KEYS[1] .. ':user:' .. Request.user, KEYS[1] .. ':profile:' .. Request.user
  for field, value in pairs({ name = name, address = Request.address }) do
    redis.call('HSET', key, field, value)
  end
  redis.call('PEXPIRE', key, Login.UNTIL_ARRIVAL_MS, 'NX')
  if name and redis.call('EXISTS', profile) == 1 then
    redis.call('HSET', profile, 'name', name)
  end
end
