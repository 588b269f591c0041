-- Which commands the caller's ACL denies. Runs none of them.
-- No key. Arguments: a name that stands for any key or channel, then the commands. Result: those denied.

local name = ARGV[1]

---@param command string
---@return boolean
local function is_allowed(command)
  -- Newer servers insist on a number of arguments that the command takes.
  for count = 6, 0, -1 do
    local fits, allowed = pcall(redis.acl_check_cmd, command, unpack({ name, name, name, name, name, name }, 1, count))
    if fits then
      return allowed
    end
  end
  return false
end

local denied = {}
for index = 2, #ARGV do
  if not is_allowed(ARGV[index]) then
    denied[#denied + 1] = ARGV[index]
  end
end
return denied
