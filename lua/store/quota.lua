-- One user's or address's share of a limit. Batched.
-- Key: the quota. Arguments: take, check or refund; limit; window_ms. Result: milliseconds to wait, or 0.

return Batch.each(function(quota, verb, limit, window_ms)
  local key = quota .. ':uses'
  if verb == 'take' then
    return Window.take(key, limit, window_ms)
  elseif verb == 'check' then
    return Window.wait(key, -limit, window_ms)
  end
  redis.call('RPOP', key)
  return 0
end)
