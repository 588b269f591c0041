-- A group's roster is what members see of each other, as text that goes into a snapshot as it is. Each member has a
-- line, in order of joining: a line feed and then `[id, name, team, ready, connected, data]` as JSON.
-- A spectator's line has `true` after those, and that of a member with a role has `false` and the role.

local Roster = {}

---@param member table
---@return string
function Roster.line(member)
  local fields = { member.id, member.name, member.team or cjson.null, member.ready, member.connected, member.data }
  if member.spectator then
    fields[6], fields[7] = 'null', true
  elseif member.role then
    fields[6], fields[7], fields[8] = member.data or 'null', false, member.role
  end
  return '\n' .. cjson.encode(fields)
end

---@param members table[]
---@return string
function Roster.of(members)
  local lines = {}
  for index, member in ipairs(members) do
    lines[index] = Roster.line(member)
  end
  return table.concat(lines)
end

---@param roster string
---@param user string
---@param line string '' to remove the user's
---@return string
function Roster.replace(roster, user, line)
  local first = string.find(roster, '\n[' .. cjson.encode(user) .. ',', 1, true)
  if not first then
    return roster .. line
  end
  local following = string.find(roster, '\n', first + 1, true)
  return string.sub(roster, 1, first - 1) .. line .. (following and string.sub(roster, following) or '')
end
