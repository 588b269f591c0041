-- Parties as a kind of group. The group's host is the party's leader.
-- include: lib/request, seats/lib/group, seats/lib/kind, seats/lib/seat, seats/lib/store, parties/lib/code

local Party = {}

---@return boolean
function Party.always()
  return true
end

--- A party ends with its last member.
---@param party table
function Party.commit(party)
  if party.players == 0 then
    PartyCode.replace(party, nil)
    Seat.close_group(party)
  else
    Store.commit(party)
  end
end

---@return table
function Party.refuse_second_seat()
  return Reply.refuse('conflict', 'leave the party that you are in first', 'in_party')
end

---@return boolean
function Party.is_shard_empty()
  return redis.call('EXISTS', Group.due) == 0
end

Kind.owns, Kind.replaces_absent_host, Kind.refuse_second_seat = Party.always, Party.always, Party.refuse_second_seat
Kind.vacate, Kind.commit, Kind.release_if_empty = Seat.vacate, Party.commit, Party.is_shard_empty
Kind.renew = PartyCode.register
Kind.words = {
  noun = 'party', host = 'leader', not_member = 'you are not in a party',
  reasons = { not_member = 'not_in_party', not_host = 'not_leader' },
}
