-- A user's seat location: the one bucket in which they may have a seat. Only that bucket knows whether they do.
-- It is three fields of the user's record: the bucket, the claim's token, and the deadline of a claim that is open.
-- Their names start with a prefix, since the user's party has a location too.

local Location = {}

--- Sets the location, and gives a record that this has made its TTL.
---@param record string the key of the user's record
---@param had_bucket string|false
---@param ttl_ms string
---@param ... string fields and their values
function Location.write(record, had_bucket, ttl_ms, ...)
  redis.call('HSET', record, ...)
  if not had_bucket then
    redis.call('PEXPIRE', record, ttl_ms, 'NX')
  end
end

---@param record string
---@param prefix string
---@param cached_bucket string restores a location that has been lost; '' for none
---@param ttl_ms string
---@return string|false bucket
---@return string|false token
---@return string|false deadline
function Location.read(record, prefix, cached_bucket, ttl_ms)
  local bucket, token, deadline = unpack(
    redis.call('HMGET', record, prefix .. 'bucket', prefix .. 'claim', prefix .. 'deadline')
  )
  if not bucket and cached_bucket ~= '' then
    Location.write(record, bucket, ttl_ms, prefix .. 'bucket', cached_bucket, prefix .. 'claim', '')
    return cached_bucket, '', deadline
  end
  return bucket, token, deadline
end
