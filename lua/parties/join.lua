-- Lets an invited user into a party.
-- Key: the party's shard. Result: the party's snapshot, or a question about blocks. Publishes the party.
-- include: lib/request, seats/lib/admission, seats/lib/answer, seats/lib/block_check, seats/lib/group
-- include: seats/lib/invitation, parties/lib/party

---@class Request
---@field party string

local early_reply = Admission.precheck(Request.party)
if early_reply then
  return early_reply
end

local party, user = Group.load(Request.party), Request.joiner.id
local rejoined = party and Admission.rejoin(party)
if rejoined then
  return rejoined
end
local is_welcome, question
if party then
  is_welcome, question = BlockCheck.invitation(party, user)
end
if party and is_welcome then
  is_welcome, question = BlockCheck.host(party)
end
if not (party and is_welcome) then
  return question or Reply.refuse('not_found', 'party: has ended, or has not invited you', 'no_such_party')
elseif party.players >= party.capacity then
  return Reply.refuse('room_full', 'the party is full', 'party_full')
end
redis.call('HDEL', Invitation.key(party), user)
Admission.admit(party, nil)
return Answer.of(party)
