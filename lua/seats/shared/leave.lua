-- Ends a user's seat.
-- Key: the bucket. Result: the group's snapshot. Publishes the group, or its end.
-- include: lib/each_request, lib/request, seats/lib/act, seats/lib/kind

return Requests.each(function()
  return Act.run(false, function(group)
    Kind.vacate(group, Request.user, 'left')
    Kind.commit(group)
  end)
end)
