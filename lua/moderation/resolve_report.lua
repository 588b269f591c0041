-- Closes a report.
-- Key: the reports' prefix.
-- include: lib/guard, lib/nonce, lib/request, moderation/lib/reports
-- flags: allow-oom

---@class Request
---@field id string

if not Nonce.recall() and not Reports.remove(Request.id) then
  return Reply.refuse('not_found', 'report: is not open', 'no_such_report')
end
Nonce.record('')
return Reply.ok({})
