-- The backend finishes a match, even one that has lost its room or timed out. A repeat changes nothing.
-- Key: the bucket. Result: the room's snapshot, if it exists. Publishes the room and its listing; emits room.finished.
-- include: lib/nonce, lib/request, seats/lib/answer, seats/lib/group, seats/lib/store, rooms/lib/match
-- include: rooms/lib/match_record, rooms/lib/result_log
-- flags: allow-oom

---@class Request
---@field group string the room in which the match began
---@field match string
---@field result? string

local room = Group.load(Request.group)

--- For a match that its room has left, or that has outlived its room.
---@return table?
local function finish_by_record()
  local record = MatchRecord.load(Request.match)
  if not record or record.room ~= Request.group then
    if not room then
      return Reply.refuse('not_found', 'there is no such room or match')
    end
    return room.finished ~= Request.match and Reply.refuse('conflict', 'match: the room is not in that match') or nil
  end
  if record.state == 'unassigned' then
    return Reply.refuse('conflict', 'match: was called off before it had a server')
  elseif record.state == 'finished' then
    local has_moved_on = room and room.match and not record.late
    return has_moved_on and Reply.refuse('conflict', 'match: has its result, and the room is in another') or nil
  elseif room and room.finished == record.id and not Request.result then
    -- The webhook has heard that the match was finished, and there is nothing to add.
    ResultLog.add(record, Request.result)
    return MatchRecord.close(record, 'finished')
  end
  if room then
    -- Each event of a room has a version of its own.
    Store.commit(room)
  end
  record.late = true
  ResultLog.add(record, Request.result)
  Match.report(record, room, 'finished', Request.result)
end

if Nonce.recall() then
  return Answer.of(room)
end
local backlog = ResultLog.unless_below(1)
if backlog then
  return backlog
elseif room and room.match == Request.match then
  if Request.kind_rules.max_results then
    ResultLog.add(MatchRecord.of(room), Request.result)
  end
  Match.finish(room, 'finished', Request.result)
else
  local refusal = finish_by_record()
  if refusal then
    return refusal
  end
end
Nonce.record(Request.group)
return Answer.of(room)
