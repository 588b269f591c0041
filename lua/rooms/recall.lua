-- Whether a request has already succeeded in this bucket.
-- Key: the bucket. Request: nonce. Result: done.

return Reply.ok({ done = Nonce.recall() and true or false })
