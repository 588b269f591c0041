-- One failed event.
-- Key: the failed events. Request: id, nonce?. Result: records, with it; with none if that request has removed it.

if Nonce.recall() then
  return Reply.ok({})
end
local record = Failed.load(Request.id)
return record and Reply.ok({ records = { record } }) or Reply.refuse('not_found', 'no failed event has that id')
