-- How every op on an existing group starts and ends. A user acts on their own group, and the backend on any.
-- include: lib/nonce, lib/request, seats/lib/answer, seats/lib/group, seats/lib/kind

---@class Request
---@field user? string absent for the backend
---@field group? string its id; a user who gives one is refused if they are in another group

local Act = {}

---@param only_host boolean
---@return table? group
---@return table? refusal
function Act.find(only_host)
  local group
  if Request.user then
    group = Group.of(Request.user)
  else
    group = Group.load(Request.group)
  end
  group = group and Kind.owns(group) and group or nil
  local noun, reasons = Kind.words.noun, Kind.words.reasons
  if not Request.user then
    return group, not group and Reply.refuse('not_found', 'there is no such ' .. noun, reasons.missing) or nil
  elseif Request.group and Request.group ~= (group and group.id) then
    return nil, Reply.refuse('conflict', noun .. ': you are not in that ' .. noun, reasons.not_member)
  elseif not group then
    return nil, Reply.refuse('not_found', Kind.words.not_member, reasons.not_member)
  elseif only_host and group.host ~= Request.user then
    return nil, Reply.refuse('forbidden', 'only the ' .. Kind.words.host .. ' may do this', reasons.not_host)
  end
  return group
end

--- Runs `change`, which refuses or else commits the group, unless the nonce shows that it has run before.
---@param only_host boolean
---@param change fun(group: table): table?
---@return table
function Act.run(only_host, change)
  local earlier = Nonce.recall()
  if earlier then
    return Answer.of(Group.load(earlier) or Group.ended(earlier))
  end
  local group, refusal = Act.find(only_host)
  refusal = refusal or group and change(group)
  if refusal or not group then
    return refusal --[[@as table]]
  end
  Nonce.record(group.id)
  return Answer.of(group)
end

--- A refusal, unless `user` is a member.
---@param group table
---@param user string
---@return table?
function Act.unless_member(group, user)
  if not Group.member(group, user) then
    return Reply.refuse('not_found', 'user: is not in this ' .. Kind.words.noun, 'user_not_member')
  end
end
