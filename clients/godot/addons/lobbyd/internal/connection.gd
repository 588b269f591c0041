extends RefCounted
## One login, which outlives its sockets: it reconnects, resumes the session and renews the token.

signal welcomed(welcome: Dictionary)
signal event_received(event: Dictionary)
signal bytes_received(frame: PackedByteArray)
signal interrupted
signal refused(error: LobbydError)
signal failed(error: LobbydError)
signal token_replaced(token: String)
## The guest has linked an account, as which the next login is made.
signal linked

const Backoff := preload("backoff.gd")
const Link := preload("link.gd")
const TokenSource := preload("token_source.gd")

## Godot takes 1012 for a protocol error, and gives 1002 in its place.
const DRAINING: Array[int] = [1012, 1002]
const SESSION_ENDED := 4003
const FINAL_CODES: Array[int] = [4500, 4501]
## A link that ends sooner, as for flooding, does not reset the backoff.
const STABLE_AFTER_MS := 5000
const REFRESH_AHEAD_MS := 60_000
const SOONEST_REFRESH_MS := 500
const NEVER := 1 << 62

var url: String
var tls: TLSOptions
var silence_ms: int
var guest := ""
## Null for a guest.
var tokens: TokenSource
var session := ""
var link: Link

var _token := ""
## The token of an `account.link` that may have taken effect, and where later ones come from.
var _account_token := ""
var _account_tokens: TokenSource
var _is_linked := false
var _refusal: LobbydError
var _failures := 0
var _refresh_failures := 0
var _dial_at := 0
var _refresh_at := NEVER
var _welcomed_at := NEVER


func poll() -> void:
	if tokens:
		tokens.poll()
	if Time.get_ticks_msec() >= _dial_at:
		_dial()
	if Time.get_ticks_msec() >= _refresh_at:
		_refresh_at = NEVER
		tokens.ask(_refresh)
	# Held here, because a handler may drop it.
	var polled := link
	if polled:
		polled.poll()


func close() -> void:
	if tokens:
		tokens.cancel()
	_dial_at = NEVER
	_refresh_at = NEVER
	if link:
		link.close()
	link = null


## The server has accepted this token in place of the last.
func refreshed(token: String, expires: int) -> void:
	_refresh_failures = 0
	_refresh_before(expires)
	token_replaced.emit(token)


## The link's reply may be lost, and then the end of the guest's session is all that shows it.
func expect_link(token: String, later_tokens: TokenSource) -> void:
	if not tokens and not _is_linked:
		_account_token = token
		_account_tokens = later_tokens


func link_refused(token: String) -> void:
	if _account_token == token:
		_account_token = ""


## Does not wait for the server's close, so that no later request goes out as the guest.
func link_accepted() -> void:
	if link and _account_token:
		link.close()
		_on_ended(SESSION_ENDED, "linked")


func _become_account() -> void:
	session = ""
	_token = _account_token
	tokens = _account_tokens
	_account_token = ""
	_is_linked = true
	linked.emit()
	_redial(0)


## Asks the server's clock, as the device's may be wrong by more than a token lives.
func _refresh_before(expires: int) -> void:
	if link and tokens:
		link.send("ping", {}, _schedule_refresh.bind(expires))


func _dial() -> void:
	_dial_at = NEVER
	if tokens and not session and not _token:
		tokens.ask(_dial_with)
		return
	_refusal = null
	link = Link.new(url, tls, silence_ms)
	link.opened.connect(_greet)
	link.event_received.connect(_on_event)
	link.bytes_received.connect(_on_bytes)
	link.ended.connect(_on_ended)


func _dial_with(token: String) -> void:
	_token = token
	if token:
		_dial()
	else:
		_redial(Backoff.delay_ms(_failures))
		failed.emit(_no_token())


func _no_token() -> LobbydError:
	return LobbydError.new(LobbydError.NO_TOKEN, "the token callback gave no token in time")


func _greet() -> void:
	var credentials := {"guest": guest}
	if session:
		credentials = {"session": session}
	elif _token:
		credentials = {"token": _token}
	link.send("hello", credentials, _on_hello)


func _on_hello(result: LobbydResult) -> void:
	# After a refusal, the close code says what to do.
	if result.error:
		_refusal = result.error
		return
	session = result.ok.session
	# An account that was linked with a single token needs it again if the session is lost.
	if tokens:
		_token = ""
	_welcomed_at = Time.get_ticks_msec()
	_refresh_before(result.ok.expires)
	welcomed.emit(result.ok)


func _on_event(event: Dictionary) -> void:
	if event.ev == "user.banned":
		_refusal = LobbydError.new(LobbydCodes.UNAUTHORIZED, "you are banned")
		_refusal.reason = LobbydReasons.BANNED
		_refusal.sanction = event.sanction
	event_received.emit(event)


func _on_bytes(frame: PackedByteArray) -> void:
	bytes_received.emit(frame)


func _on_ended(code: int, reason: String) -> void:
	var was_welcomed := _welcomed_at != NEVER
	if Time.get_ticks_msec() - _welcomed_at > STABLE_AFTER_MS:
		_failures = 0
	link = null
	_welcomed_at = NEVER
	_refresh_at = NEVER
	if tokens:
		tokens.cancel()
	if code == SESSION_ENDED and _account_token:
		_become_account()
		return
	var is_spent := code == SESSION_ENDED and _is_linked and not tokens and not session
	if code in FINAL_CODES or is_spent:
		var closing := LobbydError.new(LobbydCodes.UNAUTHORIZED, "%s (%d)" % [reason, code])
		refused.emit(_refusal if _refusal else closing)
		return
	# A session that has run out is routine, and the next attempt replaces it.
	var is_routine := was_welcomed or (code == SESSION_ENDED and session != "")
	if code == SESSION_ENDED:
		session = ""
		if tokens:
			_token = ""
	_redial(0 if code in DRAINING and was_welcomed else Backoff.delay_ms(_failures))
	if not is_routine:
		var message := "could not connect (%d)" % code
		failed.emit(_refusal if _refusal else LobbydError.new(LobbydError.DISCONNECTED, message))


func _redial(delay_ms: int) -> void:
	_failures += 1
	_dial_at = Time.get_ticks_msec() + delay_ms
	interrupted.emit()


func _schedule_refresh(pong: LobbydResult, expires: int) -> void:
	var left_ms: int = expires - pong.ok.get("ts", int(Time.get_unix_time_from_system() * 1000))
	var wait_ms := maxf(left_ms - REFRESH_AHEAD_MS, left_ms / 2.0)
	_refresh_at = Time.get_ticks_msec() + maxi(int(wait_ms), SOONEST_REFRESH_MS)


func _refresh(token: String) -> void:
	if token:
		link.send("auth.refresh", {"token": token}, _on_refresh.bind(token))
	else:
		_refresh_later(_no_token())


func _on_refresh(result: LobbydResult, token: String) -> void:
	if result.error:
		_refresh_later(result.error)
	else:
		refreshed(token, result.ok.expires)


func _refresh_later(error: LobbydError) -> void:
	_refresh_at = Time.get_ticks_msec() + Backoff.delay_ms(_refresh_failures)
	_refresh_failures += 1
	failed.emit(error)
