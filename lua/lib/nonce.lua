-- Remembers, beside the data that it changed, that a request succeeded.
-- include: lib/request

---@class Request
---@field nonce? {digest: string, ttl_ms: integer}

local Nonce = {}

---@return string|false|nil what the first attempt recorded
function Nonce.recall()
  return Request.nonce and redis.call('GET', KEYS[1] .. ':nonce:' .. Request.nonce.digest)
end

---@param result string
function Nonce.record(result)
  if Request.nonce then
    redis.call('SET', KEYS[1] .. ':nonce:' .. Request.nonce.digest, result, 'PX', Request.nonce.ttl_ms)
  end
end
