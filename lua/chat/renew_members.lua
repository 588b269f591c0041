-- Renews one node's lease on its members of a channel, and adds and removes those who have come and gone. Batched.
-- Key: the channel's log.
-- Arguments: holder, known_end (when the node believes that its lease ends; 0 for a new lease), lease_ms;
--   changes: '' or a JSON list of {user, name}, in which a user who has left has no name; and
--   move: '' or JSON with the lease's new holder, and the dead_owners whose leases are to end.
-- Result: the lease's new end; 'released' if the node has no members left; or 'lost' if Redis does not have what the
--   node stored, and the node must report its members again.
-- include: lib/batch, lib/clock, chat/lib/members
-- flags: allow-oom

return Batch.each(function(log, holder, known_end, lease_ms, changes, move)
  local leases, holders, members = Members.leases(log), log .. ':holders', log .. ':members'
  local held, ttl_ms = log .. ':held:' .. holder, redis.call('PTTL', members)
  if known_end ~= '0' then
    local has_keys = ttl_ms ~= -2 and redis.call('EXISTS', held) == 1
    if leases[holder] ~= known_end + 0 or known_end + 0 < Clock.ms or not has_keys then
      Members.revoke(log, leases, holder)
      redis.call('PEXPIRE', holders, lease_ms, 'NX')
      return 'lost'
    end
  else
    for other in pairs(leases) do
      -- A new lease replaces its node's earlier one. And if the whole list is gone, the other nodes could not tell
      -- once it is made again.
      if ttl_ms == -2 or string.match(other, '^%x+') == string.match(holder, '^%x+') then
        Members.revoke(log, leases, other)
      end
    end
  end

  if move ~= '' then
    move = cjson.decode(move)
    redis.call('RENAME', held, log .. ':held:' .. move.holder)
    redis.call('ZREM', holders, holder)
    leases[holder] = nil
    holder, held = move.holder, log .. ':held:' .. move.holder
    for other in pairs(leases) do
      for _, owner in ipairs(move.dead_owners) do
        if string.sub(other, 1, #owner + 1) == owner .. '.' then
          Members.revoke(log, leases, other)
        end
      end
    end
  end

  local ends, gone = Clock.ms + lease_ms, {}
  leases[holder] = ends
  for _, change in ipairs(changes == '' and {} or cjson.decode(changes)) do
    if change.name then
      redis.call('HSET', held, change.user, change.name)
      redis.call('ZADD', members, 0, change.user)
    else
      gone[#gone + 1] = change.user
    end
  end
  Members.remove(log, leases, holder, gone)
  if not Members.remove_expired(log, leases) then
    -- The node renews so short a lease within seconds, and that removes more.
    ends = Clock.ms + math.floor(lease_ms / 6)
  end
  -- Never the same twice, so that the node notices if Redis was rolled back.
  ends = ends == known_end + 0 and ends + 1 or ends
  if gone[1] and redis.call('EXISTS', held) == 0 then
    redis.call('ZREM', holders, holder)
    return 'released'
  end
  redis.call('ZADD', holders, Clock.digits(ends), holder)

  -- The keys expire together. Otherwise a dead node's members could outlast its lease, and never be removed.
  if ttl_ms < lease_ms + 0 then
    ttl_ms = 2 * lease_ms
    redis.call('PEXPIRE', members, ttl_ms)
    for other in pairs(leases) do
      redis.call('PEXPIRE', log .. ':held:' .. other, ttl_ms)
    end
    redis.call('PEXPIRE', holders, ttl_ms)
  elseif known_end == '0' or move ~= '' then
    redis.call('PEXPIRE', held, ttl_ms)
    redis.call('PEXPIRE', holders, ttl_ms)
  end
  return ends
end)
