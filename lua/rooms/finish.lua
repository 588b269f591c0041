-- The host ends a match that a player runs, which returns the room to waiting.
-- Key: the bucket. Result: the room's snapshot. Publishes the room and its listing; emits room.finished.
-- include: lib/request, seats/lib/act, seats/lib/answer, rooms/lib/act, rooms/lib/match, rooms/lib/match_record
-- include: rooms/lib/result_log
-- flags: allow-oom

---@class Request
---@field result? string
---@field client_address string for the charge to the host's storage budget
---@field storage_wait_ms? integer if that budget is spent

-- What Redis takes for one player's copy, beside the result.
local COPY_BYTES = 400
-- The rest of the database's backlog is kept for the backend's results.
local SHARE_OF_BACKLOG = 0.5

return Act.run(true, function(room)
  local result, host = Request.result, Request.user
  if not room.player_hosted then
    return Reply.refuse(
      'conflict', 'the room is not playing a match that was started with an address or relay', 'not_player_hosted'
    )
  elseif not result then
    Match.finish(room, 'host')
    return
  elseif Request.storage_wait_ms then
    local details = { field = 'result', retry_after_ms = Request.storage_wait_ms }
    return Reply.refuse('rate_limited', 'result: you have stored too much in the last hour', 'storage_spent', details)
  end
  local backlog = ResultLog.unless_below(SHARE_OF_BACKLOG)
  if backlog then
    return backlog
  end
  ResultLog.add(MatchRecord.of(room), result, host)
  local copies = Match.finish(room, 'host', result, host)
  Answer.effects.charge = { user = host, address = Request.client_address, bytes = copies * (#result + COPY_BYTES) }
end)
