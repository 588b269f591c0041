-- For tables whose records are kept in keys named `<shard>:<kind>:<user>`.

local UserKeys = {}

--- A table's `list`, for keys of these kinds.
---@param kinds table<string, boolean>
---@return fun(shard: string, suffix: string, found: fun(user: string))
function UserKeys.lister(kinds)
  return function(shard, suffix, found)
    local kind, user = string.match(suffix, '^([^:]+):(.+)$')
    if kinds[kind] and string.find(shard, '{u:', 1, true) then
      found(user)
    end
  end
end
