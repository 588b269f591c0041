-- Lets a user into a party: by an invitation, by its code, or as the friend of a member of an open party.
-- Key: the party's shard. Result: the party's snapshot, or a question about blocks. Publishes the party.
-- include: lib/request, seats/lib/admission, seats/lib/answer, seats/lib/block_check, seats/lib/group
-- include: seats/lib/invitation, parties/lib/code, parties/lib/kicked, parties/lib/party

---@class Request
---@field party? string
---@field code? string
---@field friend? string a friend of the joiner's, whom the joiner can see to be online

local user = Request.joiner.id

--- Whether the joiner may come without an invitation. No member has asked for them, so every member's block counts.
---@param party table
---@return boolean? verdict
---@return table? reply
local function may_walk_in(party)
  local has_code = Request.code and Request.code == party.code
  if not (has_code or party.open and Group.member(party, Request.friend)) then
    return false
  end
  for _, member in ipairs(Group.members(party)) do
    if not member.blocks_nobody then
      local is_welcome, question = BlockCheck.ask('member ' .. member.id, { user = member.id, both_ways = false })
      if not is_welcome then
        return false, question
      end
    end
  end
  return true
end

local id = Request.code and redis.call('GET', PartyCode.key(Request.code)) or Request.party
local early_reply = Admission.precheck(id)
if early_reply then
  return early_reply
end

local party = id and Group.load(id)
local rejoined = party and Admission.rejoin(party)
if rejoined then
  return rejoined
end
local is_invited, is_welcome, question
if party then
  is_invited, question = BlockCheck.invitation(party, user)
end
if party and is_invited then
  is_welcome, question = BlockCheck.host(party)
elseif party and not question then
  is_welcome, question = may_walk_in(party)
end
-- Before every other refusal, so that to whoever is blocked the party seems to have ended or closed.
if not (party and is_welcome) then
  return question or Reply.refuse('not_found', 'the party has ended, or is not open to you', 'no_such_party')
elseif not is_invited and Kicked.find(party, user) then
  return Reply.refuse('forbidden', 'you were kicked from this party, and need an invitation', 'kicked')
elseif party.players >= party.capacity then
  return Reply.refuse('room_full', 'the party is full', 'party_full')
end
redis.call('HDEL', Invitation.key(party), user)
Kicked.forgive(party, user)
Admission.admit(party, nil)
return Answer.of(party)
