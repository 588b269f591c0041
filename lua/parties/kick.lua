-- The leader removes a member, and the invitations that they sent. Only a new invitation lets them in again.
-- Key: the party's shard. Result: the party's snapshot. Publishes the party.
-- include: lib/request, seats/lib/act, seats/lib/group, seats/lib/invitation, seats/lib/seat, seats/lib/store
-- include: parties/lib/kicked, parties/lib/party

---@class Request
---@field target string

return Act.run(true, function(party)
  local refusal = Act.unless_member(party, Request.target)
    or Request.target == Request.user and Reply.refuse('bad_request', 'user: to leave, use party.leave', 'yourself')
  if refusal then
    return refusal
  end
  Invitation.withdraw(party, Request.target)
  Kicked.add(party, Request.target)
  Seat.vacate(party, Request.target, 'kicked')
  Store.commit(party)
end)
