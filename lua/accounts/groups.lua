-- Reads what decides a user's groups.
-- Key: the user's shard. Argument: user. Result: the backend's grants; the identities of the user's sessions.
-- include: lib/guard, accounts/lib/keys
-- flags: allow-oom

local user = ARGV[1]

local keys, grants, identities = account_keys(KEYS[1], user), {}, {}
local access = redis.call('HGETALL', keys.access)
for index = 1, #access, 2 do
  if access[index] ~= 'revoked' then
    grants[#grants + 1] = access[index + 1]
  end
end
local sessions = redis.call('HGETALL', keys.sessions)
for index = 2, #sessions, 2 do
  identities[#identities + 1] = string.match(sessions[index], '^%d+ (.*)$')
end
return { grants, identities }
