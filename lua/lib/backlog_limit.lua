-- For scripts that add to the changes which wait for the database. It fails them while too many wait.
-- Logins, moderation and erasure leave it out, because they must go on.
-- include: lib/guard

if Guard.is_full then
  return redis.error_reply('BACKLOG too many changes wait for the database')
end
