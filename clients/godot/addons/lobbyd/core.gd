class_name LobbydCore
extends Node
## All of [LobbydClient] but its op methods. Use that class.

signal state_changed(state: State)
## [member user] is now somebody else: a guest has linked an account, or has lost their session.
signal user_replaced
## Gives the new [member guild_id].
signal guild_changed(id: String)
## The server has turned the player away for good, and the client is closed.
signal refused(error: LobbydError)
## What has no caller to go to: an attempt to connect, a token or a restored join or watch has
## failed. With nothing connected, it is a warning.
signal failed(error: LobbydError)
## Every event, such as `friend.update` or `inbox.item`. Ignore those that you do not know.
signal event_received(event: Dictionary)

enum State { CLOSED, CONNECTING, ONLINE, RECONNECTING }

const Connection := preload("internal/connection.gd")
const LastLocation := preload("internal/last_location.gd")
const Link := preload("internal/link.gd")
const Outbox := preload("internal/outbox.gd")
const Request := preload("internal/request.gd")
const Results := preload("internal/results.gd")
const Subscriptions := preload("internal/subscriptions.gd")
const TokenSource := preload("internal/token_source.gd")

## The server's limit, less room for the id and the op. It closes the socket on a larger request.
const _LARGEST_FIELDS_BYTES := 32 * 1024 - 128
## The server remembers a nonce for five minutes.
const _LONGEST_RETRY_MS := 240_000

## The silence after which the client pings, and then the wait for the answer. Read on connecting.
@export var silence_ms := 15_000
## How long the token callback may take before it is called anew. Read on connecting.
@export var token_timeout_ms := 30_000
## How long a request is repeated before it fails with [constant LobbydError.TIMEOUT].
@export_range(1000, _LONGEST_RETRY_MS) var retry_for_ms := 120_000

## For a `wss://` server with a private certificate. Read on connecting.
var tls: TLSOptions
var state := State.CLOSED
## `id` and `name`. Empty before the first login, and when closed.
var user: Dictionary = {}
var is_moderator := false
## Pass it to [method connect_as_guest] in a later run, to be the same guest. Keep it secret.
var session := ""
## The id of the player's guild, whose chat is the channel `guild:<id>`. Empty if there is none.
var guild_id := ""
var seat := LobbydSeat.new()
## The party that the player is in.
var party := LobbydMembership.new(["id"])
## The player's entry in a queue, with any match on offer.
var entry := LobbydMembership.new(["queue", "since"])
## Messages to and from the others in the room.
var relay := LobbydRelay.new()
## The shared state of whichever room the player is in.
var shared := LobbydSharedState.new(_request)
## The server's time, and the round trip.
var clock := LobbydClock.new()

var _connection: Connection
var _outbox := Outbox.new()
var _subscriptions := Subscriptions.new()
var _last_location := LastLocation.new()
var _results := Results.new()
var _was_closed := false


func _init() -> void:
	# The server drops a socket that is not read, so pausing the game must not pause this.
	process_mode = Node.PROCESS_MODE_ALWAYS
	_subscriptions.presence_renewed.connect(_on_presence_renewed)
	_subscriptions.renewal_refused.connect(_report)
	_subscriptions.renewal_needed.connect(_on_renewal_needed)
	_subscriptions.roster_closed.connect(_subscribe.bind("guild.unwatch", {}))
	_last_location.renewal_refused.connect(_report)
	seat.changed.connect(shared._enter)


func _process(_delta: float) -> void:
	# Held here, because a handler may drop it.
	var polled := _connection
	if polled:
		polled.poll()
	clock._poll()
	_outbox.poll()


func connect_as_guest(url: String, guest_name: String, earlier_session := "") -> void:
	var connection := Connection.new()
	connection.guest = guest_name
	connection.session = earlier_session
	_open(connection, url)


## [param get_token] returns a fresh token, or "" to be asked again later. It may `await`.
func connect_with_tokens(url: String, get_token: Callable) -> void:
	var connection := Connection.new()
	connection.tokens = TokenSource.new(get_token, token_timeout_ms)
	_open(connection, url)


## Fails what is under way, and forgets every join and watch.
func close() -> void:
	if not _connection:
		return
	_connection.close()
	_connection = null
	_was_closed = true
	user = {}
	is_moderator = false
	state = State.CLOSED
	_use_link(null)
	_subscriptions.clear()
	_last_location.clear()
	var abandoned := _outbox
	_outbox = Outbox.new()
	abandoned.suspend()
	abandoned.fail(LobbydError.CLOSED, "the client was closed")
	party._clear()
	entry._clear()
	seat._clear()
	_show_guild(null)
	# Unless a handler has connected again.
	if not _connection:
		clock._close()
	if not _connection:
		state_changed.emit(state)


## As `account_link`, with a callable that gives the account's later tokens. The option is `keep`.
func link(token: String, get_token: Callable, options: Dictionary = {}) -> LobbydResult:
	var later_tokens := TokenSource.new(get_token, token_timeout_ms)
	return await _request("account.link", {"token": token}, true, options, later_tokens)


## Joins a channel, unless it is joined already. The options are `recent` or `after`.
func join(channel: String, options: Dictionary = {}) -> LobbydChannel:
	var fields := options.merged({"channel": channel}, true)
	var joined := _subscriptions.find("chat.join", fields)
	return joined if joined else _subscribe("chat.join", fields)


## Watches a bucket's room list, or changes the options of its watch: `limit` and `filter`.
func watch(bucket: String, options: Dictionary = {}) -> LobbydRoomList:
	return _subscribe("lobby.watch", options.merged({"bucket": bucket}, true))


## Watches a board's top, or changes the option of its watch: `limit`.
func watch_board(board: String, options: Dictionary = {}) -> LobbydLeaderboard:
	return _subscribe("board.watch", options.merged({"board": board}, true))


## Keeps the player's items. Until it is closed, this lists them anew in the same object.
func watch_inventory() -> LobbydInventory:
	return _subscribe("item.list", {})


## Keeps the player's guild and its members. Until it is closed, this gives the same object.
func watch_guild() -> LobbydGuildRoster:
	return _subscribe("guild.watch", {})


func _subscribe(op: String, fields: Dictionary) -> LobbydSubscription:
	var request := Request.new(op, fields)
	var subscription := _subscriptions.track(request)
	_submit(request)
	return subscription


func _request(
	op: String, fields: Dictionary, changes: bool, options := {}, later_tokens: TokenSource = null
) -> LobbydResult:
	var request := Request.new(op, fields.merged(options))
	if changes and not request.fields.get("nonce"):
		request.fields["nonce"] = Crypto.new().generate_random_bytes(16).hex_encode()
	if Subscriptions.concerns(op):
		_subscriptions.track(request)
	else:
		request.lane = Outbox.CHANGES_LANE if changes else ""
		request.channel_lane = Subscriptions.key_of("chat.join", request.fields)
		var retry_s := mini(retry_for_ms, _LONGEST_RETRY_MS) / 1000.0
		request.deadline = Time.get_unix_time_from_system() + retry_s
	if op == "account.link" and _connection:
		_connection.expect_link(request.fields.token, later_tokens)
		request.finished.connect(_on_link_finished.bind(request.fields.token))
	if op == LastLocation.OP:
		_last_location.track(request)
	if op == "shared.set":
		shared._track(request, _outbox.has("room.leave"))
	_submit(request)
	var result: LobbydResult = await request.finished
	if op == "auth.refresh" and not result.error:
		_connection.refreshed(request.fields.token, result.ok.expires)
	# It takes the player out of a finished match's room. A repeat has no entry once it is matched.
	if op == "queue.join" and not result.error and result.ok.get("entry") and seat.room:
		seat._end("left")
	return result


func _submit(request: Request) -> void:
	# Deferred, so that the caller is listening by then.
	if _was_closed:
		_reject.call_deferred(request, LobbydError.CLOSED, "the client is closed")
	elif LobbydJson.encode(request.fields).to_utf8_buffer().size() > _LARGEST_FIELDS_BYTES:
		_reject.call_deferred(request, LobbydCodes.TOO_LARGE, "the request is over 32 KiB")
	else:
		_outbox.add(request)


func _reject(request: Request, code: String, message: String) -> void:
	request.finish(LobbydResult.failure(code, message))


func _open(connection: Connection, url: String) -> void:
	close()
	_was_closed = false
	clock._is_closed = false
	_connection = connection
	session = connection.session
	connection.url = url
	connection.tls = tls
	connection.silence_ms = silence_ms
	connection.welcomed.connect(_on_welcomed)
	connection.event_received.connect(_on_event)
	connection.bytes_received.connect(relay._receive_bytes)
	connection.interrupted.connect(_on_interrupted)
	connection.refused.connect(_on_refused)
	connection.failed.connect(_report)
	connection.token_replaced.connect(_on_token_replaced)
	connection.linked.connect(_on_linked)
	_enter(State.CONNECTING)


func _use_link(online: Link) -> void:
	relay._link = online
	clock._use_link(online)


func _enter(next: State) -> void:
	if state != next:
		state = next
		state_changed.emit(state)


func _show_guild(id: Variant) -> void:
	var next: String = id if id else ""
	if guild_id != next:
		guild_id = next
		guild_changed.emit(guild_id)


func _on_welcomed(welcome: Dictionary) -> void:
	var connection := _connection
	var is_replaced: bool = user.id != welcome.user.id if user else _is_new_session(welcome)
	var had_user := not user.is_empty()
	user = welcome.user
	session = welcome.session
	is_moderator = welcome.get("moderator", false)
	_use_link(connection.link)
	shared._welcome()
	if is_replaced and had_user:
		_outbox.fail_sent_changes()
	# A handler of any of these steps may close the client.
	if is_replaced and _subscriptions.inventory():
		_subscriptions.inventory()._clear()
	if is_replaced and _subscriptions.roster():
		_subscriptions.roster()._clear()
	var was_leaving := _outbox.has_tried("room.leave") or _outbox.has_tried("queue.join")
	var party_reason := _why_ended("party.leave")
	var entry_reason := "matched" if _is_matched(welcome) else _why_ended("queue.leave")
	if connection == _connection:
		var renewals := _subscriptions.renewals() + _last_location.renewals(is_replaced)
		_outbox.resume(connection.link, renewals)
		party._welcome(welcome.get("party"), party_reason)
	if connection == _connection:
		entry._welcome(welcome.get("entry"), entry_reason)
	if connection == _connection:
		seat._welcome(welcome, was_leaving)
	if connection == _connection:
		_show_guild(welcome.get("guild"))
	if connection == _connection and is_replaced:
		user_replaced.emit()
	if connection == _connection:
		_enter(State.ONLINE)


func _why_ended(leaving_op: String) -> String:
	return "left" if _outbox.has_tried(leaving_op) else "unknown"


func _is_matched(welcome: Dictionary) -> bool:
	return welcome.room and welcome.room.bucket == "queue:%s" % entry.current.get("queue")


func _is_new_session(welcome: Dictionary) -> bool:
	return session != "" and session != welcome.session


func _on_event(event: Dictionary) -> void:
	if not _subscriptions.admits(event, _on_event):
		return
	if event.ev == "match.result" and _results.is_repeat(event):
		return
	_subscriptions.receive(event)
	seat._receive(event)
	relay._receive(event)
	match event.ev:
		"shared.update":
			shared._receive(event)
		"guild.update":
			_show_guild(event.guild)
		"party.state":
			party._show(event.party)
		"party.left" when event.party == party.current.get("id"):
			party._end(event.reason)
		"queue.state":
			entry._show(event.entry)
		"queue.left" when event.queue == entry.current.get("queue"):
			entry._end(event.reason)
	event_received.emit(event)


func _on_renewal_needed(renewal: Request) -> void:
	_outbox.renew([renewal])


func _on_presence_renewed(users: Array) -> void:
	for watched: Dictionary in users:
		event_received.emit({"ev": "presence.update", "user": watched.id, "online": watched.online})


func _on_interrupted() -> void:
	_use_link(null)
	_outbox.suspend()
	_subscriptions.suspend()
	if state == State.ONLINE:
		_enter(State.RECONNECTING)


func _on_token_replaced(token: String) -> void:
	is_moderator = TokenSource.is_moderator(token)


func _on_link_finished(result: LobbydResult, token: String) -> void:
	if not _connection:
		return
	if not result.error:
		_connection.link_accepted()
	elif result.error.code not in [LobbydError.TIMEOUT, LobbydCodes.INTERNAL]:
		_connection.link_refused(token)


func _on_linked() -> void:
	session = ""


func _report(error: LobbydError) -> void:
	if failed.has_connections():
		failed.emit(error)
	else:
		push_warning("lobbyd: %s" % error)


func _on_refused(error: LobbydError) -> void:
	close()
	refused.emit(error)
