-- Adds boards to the register, so that an erasure finds their scores after they have left the settings.
-- Key: the register; <key>:boards is a Hash of each board's name -> `highest` or `lowest`.
-- Arguments: board, order, for each board. Result: the same, for every board in the register.
-- include: lib/guard
-- flags: allow-oom

local key = KEYS[1] .. ':boards'
for index = 1, #ARGV, 2 do
  local board, order = ARGV[index], ARGV[index + 1]
  if redis.call('HGET', key, board) ~= order then
    redis.call('HSET', key, board, order)
    Changes.note(KEYS[1], 'boards', board)
  end
end
return redis.call('HGETALL', key)
