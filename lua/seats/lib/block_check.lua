-- Blocks are stored in users' shards, which a bucket's script cannot read. So the script changes nothing and replies
-- with a question. The node reads the blocks, and calls again with its verdict.
-- A seat is marked `blocks_nobody` until its user blocks somebody, so that most joins need no question.
-- include: lib/clock, lib/request, seats/lib/group, seats/lib/invitation

---@class Request
---@field verdicts? table<string, boolean> by question's key: true if no block stands in the way

local BlockCheck = {}

---@param key string
---@param question table
---@return boolean? verdict nil if it is not yet known
---@return table? reply the script's, in that case
function BlockCheck.ask(key, question)
  local verdict = (Request.verdicts or {})[key]
  if verdict ~= nil then
    return verdict
  end
  question.key = key
  return nil, Reply.ok({ question = question, now = Clock.ms })
end

--- Whether the host blocks none of those who would join; if `both_ways`, also whether none of them blocks the host.
---@param group table
---@param both_ways boolean?
---@return boolean? verdict
---@return table? reply
function BlockCheck.host(group, both_ways)
  local host = Group.peek(group, group.host)
  if not host or host.blocks_nobody and not both_ways then
    return true
  end
  return BlockCheck.ask('host ' .. host.id, { user = host.id, both_ways = both_ways or false })
end

--- Whether `user` has an invitation that no block between them and its sender has ended.
---@param group table
---@param user string
---@return boolean? verdict
---@return table? reply
function BlockCheck.invitation(group, user)
  local stored = redis.call('HGET', Invitation.key(group), user)
  local sender = Invitation.sender(group, stored)
  if not sender then
    return false
  end
  return BlockCheck.ask(stored, { user = sender, both_ways = true, invitation_ends = string.match(stored, '^%d+') + 0 })
end
