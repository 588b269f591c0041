extends RefCounted
## Asks the game for tokens, and stops waiting for one that does not come.

var _callback: Callable
var _timeout_ms: int
## Rises whenever an answer stops being wanted.
var _question := 0
var _on_token := Callable()
var _give_up_at := 0


func _init(callback: Callable, timeout_ms: int) -> void:
	_callback = callback
	_timeout_ms = timeout_ms


## Reads a token that the server has accepted: the reply to a refresh does not name the role.
static func is_moderator(token: String) -> bool:
	var encoded := token.get_slice(".", 1).replace("-", "+").replace("_", "/")
	var padded := encoded + "=".repeat(posmod(-encoded.length(), 4))
	var claims: Variant = LobbydJson.decode(Marshalls.base64_to_utf8(padded))
	var roles: Variant = claims.get("roles") if claims is Dictionary else null
	return "moderator" in (roles if roles is Array else [roles])


## The handler gets the token, or "" if none comes in time. This replaces an earlier question.
func ask(on_token: Callable) -> void:
	cancel()
	var question := _question
	_on_token = on_token
	_give_up_at = Time.get_ticks_msec() + _timeout_ms
	# After a script error the callback gives null.
	var token: Variant = await _callback.call()
	if question == _question:
		_answer(token if token is String else "")


func poll() -> void:
	if _on_token.is_valid() and Time.get_ticks_msec() >= _give_up_at:
		_answer("")


func cancel() -> void:
	_question += 1
	_on_token = Callable()


func _answer(token: String) -> void:
	var on_token := _on_token
	cancel()
	if on_token.is_valid():
		on_token.call(token)
