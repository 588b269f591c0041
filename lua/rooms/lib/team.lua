-- A room's teams: `teams` lists their names and sizes, and each member has a `team`.

local Team = {}

---@param room table
---@param name string
---@return integer
function Team.count(room, name)
  return room.team_counts and room.team_counts[name] or 0
end

---@param room table
---@param name string?
---@return integer
function Team.free(room, name)
  for _, team in ipairs(room.teams or {}) do
    if team.name == name then
      return team.size - Team.count(room, team.name)
    end
  end
  return 0
end

--- The most seats that one team has free, which is the largest party that can join.
---@param room table
---@return integer
function Team.most_free(room)
  local most = 0
  for _, team in ipairs(room.teams) do
    most = math.max(most, team.size - Team.count(room, team.name))
  end
  return most
end

--- The team with the fewest members that has `seats` free; among equals, the largest.
---@param room table
---@param seats integer
---@return string?
function Team.emptiest(room, seats)
  local best, fewest, largest = nil, math.huge, 0
  for _, team in ipairs(room.teams or {}) do
    local members = Team.count(room, team.name)
    if members + seats <= team.size and (members < fewest or members == fewest and team.size > largest) then
      best, fewest, largest = team.name, members, team.size
    end
  end
  return best
end
