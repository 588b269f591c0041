extends RefCounted
## Sends requests in order, and repeats each until its outcome is known or its time is up.

const Backoff := preload("backoff.gd")
const Link := preload("link.gd")
const Request := preload("request.gd")

const CHANGES_LANE := "changes"
## So many of the largest requests fit the socket's buffer.
const MOST_IN_FLIGHT := 16
## A channel's requests wait behind its join, and the limit on new channels can last an hour.
const LONGEST_HOLD_UP_MS := 5000
## A signal that cannot be sent sooner is dropped.
const SIGNAL_LIFE_S := 1.0

var _queue: Array[Request] = []
var _link: Link


func add(request: Request) -> void:
	if request.is_signal():
		request.deadline = Time.get_unix_time_from_system() + SIGNAL_LIFE_S if _link else 0.0
	_queue.append(request)
	_send_due()


## Ahead of all that waits.
func renew(renewals: Array[Request]) -> void:
	_queue = renewals + _queue
	_send_due()


func resume(link: Link, renewals: Array[Request]) -> void:
	_link = link
	renew(renewals)


func suspend() -> void:
	_link = null
	for request: Request in _queue.duplicate():
		request.is_sent = false
		request.not_before = 0
		if request.is_renewal:
			_queue.erase(request)
		elif request.is_signal():
			request.deadline = 0.0


func poll() -> void:
	var now := Time.get_unix_time_from_system()
	for request: Request in _queue.duplicate():
		if now <= request.deadline:
			continue
		if not request.is_signal():
			_finish(request, LobbydResult.failure(LobbydError.TIMEOUT, "no answer in time"))
		elif not request.is_sent:
			_finish(request, LobbydResult.new())
	_send_due()


func fail(code: String, message: String) -> void:
	for request: Request in _queue.duplicate():
		_finish(request, LobbydResult.failure(code, message))


## A nonce protects only the user who sent it. A link's repeat is harmless.
func fail_sent_changes() -> void:
	for request: Request in _queue.duplicate():
		if request.lane == CHANGES_LANE and request.was_ever_sent and request.op != "account.link":
			var why := "the player is now another user"
			_finish(request, LobbydResult.failure(LobbydError.USER_REPLACED, why))


func has(op: String) -> bool:
	return _queue.any(func(each: Request) -> bool: return each.op == op)


func has_tried(op: String) -> bool:
	return _queue.any(func(each: Request) -> bool: return each.op == op and each.was_ever_sent)


## Reads are pipelined. A change goes alone, and a lane has one request under way, because any may
## come back `unavailable`. A stalled read, join or watch holds up only those for its own subject.
func _send_due() -> void:
	if not _link:
		return
	var busy: Array[String] = []
	var stalled: Array[String] = []
	var in_flight := _queue.filter(func(each: Request) -> bool: return each.is_sent).size()
	for request in _queue:
		var is_change := request.lane == CHANGES_LANE
		if request.lane not in stalled and request.channel_lane not in stalled:
			if (is_change and busy) or (request.lane and request.lane in busy):
				return
			if not request.is_sent and _is_due(request):
				if in_flight >= MOST_IN_FLIGHT:
					return
				in_flight += 1
				_send(request)
			if request.failures == 0:
				busy.append(request.lane)
			elif request.lane:
				stalled.append(request.lane)
		if is_change:
			return


func _send(request: Request) -> void:
	request.is_sent = true
	request.was_ever_sent = true
	_link.send(request.op, request.fields_to_send(), _on_reply.bind(request))


func _is_due(request: Request) -> bool:
	return (
		Time.get_ticks_msec() >= request.not_before
		and Time.get_unix_time_from_system() <= request.deadline
	)


func _on_reply(result: LobbydResult, request: Request) -> void:
	if result.error and _is_worth_repeating(request, result.error):
		var wait_ms := result.error.retry_after_ms + Backoff.delay_ms(request.failures)
		request.not_before = Time.get_ticks_msec() + wait_ms
		request.failures += 1
		request.is_sent = false
		if request.is_signal():
			request.deadline = 0.0
	else:
		_finish(request, result)
	_send_due()


## A game decides for itself what to do about a rate limit, unless it hit a subscription.
func _is_worth_repeating(request: Request, error: LobbydError) -> bool:
	if error.code == LobbydCodes.RATE_LIMITED:
		return request.deadline == INF and error.retry_after_ms <= LONGEST_HOLD_UP_MS
	if error.code == LobbydCodes.INTERNAL:
		return request.is_renewal
	return error.code == LobbydCodes.UNAVAILABLE


func _finish(request: Request, result: LobbydResult) -> void:
	if request in _queue:
		_queue.erase(request)
		request.finish(result)
