-- For a change that would do harm if it were repeated after Redis has been loaded from the database.
-- include: lib/changes, lib/nonce, lib/request

--- Has the database keep the nonce that the script has recorded.
function Nonce.make_lasting()
  if Request.nonce then
    Changes.note(KEYS[1], 'nonces', string.match(KEYS[1], '{(.*)}'), Request.nonce.digest)
  end
end
