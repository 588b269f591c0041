-- One step of clearing what an erased user wrote in a bucket's rooms, and their name in those rooms' matches.
-- Key: the bucket. Result: next, the `after` of the next step, if any; roomless, whether the bucket has matches whose
-- rooms have ended. Publishes each room that changes, and its listing.
-- include: lib/clock, lib/request, seats/lib/group, seats/lib/store, rooms/lib/authored, rooms/lib/match_keys
-- include: rooms/lib/match_record
-- flags: allow-oom

local next_after = Authored.each_room(function(id, stored)
  local match = string.match(stored, '[{,]"match":"(%x+)"')
  local may_change = Authored.may_mention(stored) or match and redis.call('EXISTS', MatchKeys.record(match)) == 0
  local room = may_change and Group.load(id)
  if room then
    -- A match's missing record would be made from the members, so their names must be clean too.
    local member = Group.member(room, Request.author)
    if member then
      member.name, member.data = 'Erased', nil
    end
    if Authored.clear(room) then
      room.edited, room.traits = Clock.ms, nil
      Store.commit(room)
    elseif member then
      Store.commit(room)
    end
  end
  if match then
    Authored.clear_record(match)
  end
end)
return Reply.ok({ next = next_after, roomless = redis.call('EXISTS', MatchRecord.roomless) == 1 })
