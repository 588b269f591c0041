-- Names the database in Redis, unless Redis names another.
-- Key: the format version. <key>:database is the name. <key>:attached is the digest of the database's address, for as
--   long as a node that has reached the database keeps running.
-- Arguments: database ('' if the node has yet to reach it), address (its digest).
-- Result: the name that Redis then has. Without `database`, nil unless a running node vouches for the address.
-- include: recorder/lib/identity
-- flags: allow-oom

local ATTACHED_MS = 30000

local database, address = unpack(ARGV)
local stored = redis.call('GET', KEYS[1] .. ':database')
if database == '' then
  return redis.call('GET', KEYS[1] .. ':attached') == address and stored
elseif stored and not Identity.may_use(database, stored) then
  return stored
elseif stored ~= database then
  redis.call('SET', KEYS[1] .. ':database', database)
end
redis.call('SET', KEYS[1] .. ':attached', address, 'PX', ATTACHED_MS)
return database
