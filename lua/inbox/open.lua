-- Where a watch of an inbox begins.
-- Key: the user's shard. Request: rules, user. Result: cursor.

local _, acked = Inbox.open(Request.user)
return Reply.ok({ cursor = acked })
