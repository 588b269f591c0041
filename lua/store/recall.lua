-- Whether a request has already succeeded here.
-- Key: any scope. Request: nonce. Result: done.

return Reply.ok({ done = Nonce.recall() and true or false })
