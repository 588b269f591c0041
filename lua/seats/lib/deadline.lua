-- When the sweeper must next look at a group.
-- include: lib/request, seats/lib/group, seats/lib/kind

local Deadline = {}

--- When a member will have been away for longer than a page takes to reload.
---@param member table
---@return number
function Deadline.absent_from(member)
  local rules = Request.rules
  return member.grace_ends and member.grace_ends - math.max(rules.grace_ms - rules.linger_ms, 0) or math.huge
end

--- Where seats are kept for long, a host who is away loses the role before the seat.
---@param group table
---@return number when the role passes on
---@return table? successor
function Deadline.next_host(group)
  local host = Kind.replaces_absent_host(group) and Group.peek(group, group.host)
  local successor = host and not host.connected and Group.senior_members(group)
  if host and successor then
    return Deadline.absent_from(host), successor
  end
  return math.huge
end

--- The earliest deadline of the group and of those members who are loaded.
---@param group table
---@return number
function Deadline.earliest(group)
  local due = math.min(group.renews, Kind.next_due(group) or math.huge, (Deadline.next_host(group)))
  for _, member in pairs(group.loaded.by_user) do
    if member then
      for _, ends in pairs(member.leases) do
        due = math.min(due, ends)
      end
      if member.grace_ends and not Kind.keeps_seat(group, member) then
        due = math.min(due, member.grace_ends)
      end
    end
  end
  return due
end
