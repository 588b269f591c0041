-- Whether a user takes this kind of approach from another.
-- Key: the user's shard. Request: user, sender? (none for the backend), way; errand? and lease_ms, to add if so.
-- Result: deadline, when that errand is due.

if Request.sender and not People.welcomes(KEYS[1], Request.user, Request.sender, Request.way) then
  return Reply.refuse('forbidden', People.UNWELCOME)
end
local deadline = Clock.ms + (Request.lease_ms or 0)
if Request.errand then
  Errand.add(KEYS[1], Request.errand, deadline)
end
return Reply.ok({ deadline = deadline })
