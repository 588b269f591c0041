extends Node
## Works the add-on for the scenarios, as tests/clients/README.md describes.


class Question:
	signal answered(token: Variant)


var _client := LobbydClient.new()
var _control := StreamPeerTCP.new()
var _unread := PackedByteArray()
var _boards: Dictionary[String, LobbydLeaderboard] = {}
var _inventory: LobbydInventory
var _roster: LobbydGuildRoster
var _should_throw := false
var _questions: Array[Question] = []


func _ready() -> void:
	add_child(_client)
	_client.state_changed.connect(_on_state_changed)
	_client.failed.connect(_on_failed)
	_client.refused.connect(_on_failed)
	_client.event_received.connect(_on_event)
	_client.guild_changed.connect(_on_changed.bind("guild"))
	_client.seat.lost.connect(_on_ended.bind("unseated"))
	_client.seat.changed.connect(_on_room_changed)
	_client.seat.match_started.connect(func(ticket: Dictionary) -> void: _report("ticket", ticket))
	_client.party.changed.connect(_on_changed.bind("party"))
	_client.party.lost.connect(_on_ended.bind("party_left"))
	_client.entry.changed.connect(_on_changed.bind("entry"))
	_client.entry.lost.connect(_on_ended.bind("queue_left"))
	_client.seat.match_ended.connect(_on_match_ended)
	_client.relay.message_received.connect(_on_relayed)
	_client.relay.bytes_received.connect(_on_relayed_bytes)
	_client.relay.gap_found.connect(_on_relay_gap)
	_client.relay.refused.connect(_on_relay_refused)
	_client.shared.changed.connect(_on_shared_changed)
	_control.connect_to_host("127.0.0.1", OS.get_environment("CONTROL_PORT").to_int())


func _process(_delta: float) -> void:
	_control.poll()
	if _control.get_status() == StreamPeerTCP.STATUS_CONNECTING:
		return
	if _control.get_status() != StreamPeerTCP.STATUS_CONNECTED:
		get_tree().quit()
		return
	_control.set_no_delay(true)
	_unread.append_array(_control.get_data(_control.get_available_bytes())[1])
	while _unread.has(10):
		var end := _unread.find(10)
		var line := _unread.slice(0, end).get_string_from_utf8()
		_unread = _unread.slice(end + 1)
		_obey(LobbydJson.decode(line))


func _obey(order: Dictionary) -> void:
	match order.do:
		"connect":
			_client.silence_ms = order.get("silence_ms", _client.silence_ms)
			_client.retry_for_ms = order.get("deadline_ms", _client.retry_for_ms)
			_client.token_timeout_ms = order.get("token_ms", _client.token_timeout_ms)
			if order.has("tokens"):
				_client.connect_with_tokens(order.url, _get_token)
			else:
				_client.connect_as_guest(order.url, order.guest)
		"token":
			_questions.pop_back().answered.emit(order.get("token"))
		"join":
			var channel := _client.join(order.channel)
			channel.started.connect(_report.bind("joined", {"channel": order.channel}))
			channel.message_received.connect(_on_message)
			channel.gap_found.connect(_on_gap.bind(order.channel))
			channel.ended.connect(_on_ended.bind("channel_left", {"channel": order.channel}))
		"watch":
			_client.watch(order.bucket).changed.connect(_on_list_changed.bind(order.bucket))
		"watch_board":
			_boards[order.board] = _client.watch_board(order.board, {"limit": order.limit})
			_boards[order.board].changed.connect(_on_board_changed.bind(order.board))
		"watch_items":
			_inventory = _client.watch_inventory()
			_inventory.changed.connect(_on_items_changed)
			_inventory.ended.connect(_on_ended.bind("items_refused"))
		"close_items":
			_inventory.close()
		"watch_guild":
			_roster = _client.watch_guild()
			_roster.changed.connect(_on_roster_changed)
			_roster.ended.connect(_on_ended.bind("roster_refused"))
		"close_guild":
			_roster.close()
		"call":
			_call(order.id, order.op.replace(".", "_"), order.fields)
		"link":
			var result: LobbydResult = await _client.link(order.token, _get_token)
			_report("result", {"id": order.id, "ok": result.ok})
		"relay":
			_relay(order)
		"share":
			_share(order)
		"sync":
			var clock := _client.clock
			await clock.sync()
			var times := {"now": clock.now_ms(), "round_trip": clock.round_trip_ms()}
			_report("result", times.merged({"id": order.id}))
		"measure":
			var latency := await LobbydLatency.measure(order.urls, order.samples, order.timeout_ms)
			_report("result", {"id": order.id, "latency": latency})
		"throw":
			_should_throw = true
		"close":
			_client.close()


func _call(id: int, method: String, fields: Dictionary) -> void:
	var arguments := []
	for known in _client.get_method_list():
		if known.name == method:
			for parameter: Dictionary in known.args:
				var field: String = parameter.name.trim_prefix("the_")
				arguments.append(fields if parameter.name == "options" else fields.get(field))
				fields.erase(field)
	var result: LobbydResult = await _client.callv(method, arguments)
	var error := result.error
	if error:
		_report("result", {"id": id, "error": _describe(error)})
	else:
		_report("result", {"id": id, "ok": result.ok, "moderator": _client.is_moderator})


func _relay(order: Dictionary) -> void:
	var message: Variant = order.bytes.hex_decode() if order.has("bytes") else order.data
	var sent := 0
	while sent < order.get("times", 1) and _client.relay.send(message, order.get("to", "others")):
		sent += 1
	_report("result", {"id": order.id, "sent": sent})


func _share(order: Dictionary) -> void:
	var shared := _client.shared
	var result := await shared.set_values(order["values"], order.get("expect", {}))
	if result.error:
		_report("result", {"id": order.id, "error": _describe(result.error)})
	else:
		_report("result", {"id": order.id, "version": shared.version, "values": shared.values})


func _describe(error: LobbydError) -> Dictionary:
	var details := {}
	for key in ["code", "message", "reason", "field", "user", "sanction", "retry_after_ms", "op"]:
		details[key] = error.get(key)
	return details


func _get_token() -> Variant:
	_questions.append(Question.new())
	_report("need_token", {})
	return await _questions.back().answered


func _report(kind: String, details: Dictionary) -> void:
	_control.put_data((LobbydJson.encode(details.merged({"saw": kind})) + "\n").to_utf8_buffer())


func _on_state_changed(state: LobbydClient.State) -> void:
	var state_name: String = LobbydClient.State.find_key(state)
	_report("state", {"state": state_name.to_lower(), "user": _client.user.get("id")})


func _on_failed(error: LobbydError) -> void:
	_report("error", {"code": error.code, "message": error.message, "error": _describe(error)})


func _on_ended(reason: String, kind: String, details := {}) -> void:
	_report(kind, details.merged({"reason": reason}))


func _on_changed(value: Variant, kind: String) -> void:
	_report(kind, {kind: value} if value else {kind: null})


func _on_room_changed(room: Dictionary) -> void:
	var roles := {"host": _client.seat.is_host(), "spectator": _client.seat.is_spectator()}
	_report("room", roles.merged({"room": room} if room else {"room": null}))


func _on_match_ended(event: Dictionary) -> void:
	_report("match_result", event)


func _on_relayed(from: String, data: Variant) -> void:
	_report("relay", {"from": from, "data": data})


func _on_relayed_bytes(from: String, bytes: PackedByteArray) -> void:
	_report("relay", {"from": from, "bytes": bytes.hex_encode()})


func _on_relay_gap(from: String) -> void:
	_report("relay_gap", {"from": from} if from else {"from": null})


func _on_relay_refused(error: LobbydError) -> void:
	_report("relay_refused", {"code": error.code})


func _on_shared_changed(keys: PackedStringArray) -> void:
	var shared := _client.shared
	_report("shared", {"keys": keys, "values": shared.values, "round": shared.get_int("round", -1)})


func _on_board_changed(rows: Array[Dictionary], board: String) -> void:
	_report("board", {"board": board, "period": _boards[board].period.id, "rows": rows})


func _on_items_changed(items: Dictionary[String, int]) -> void:
	_report("items", {"items": items, "gold": _inventory.count("gold")})


func _on_roster_changed(members: Array[Dictionary]) -> void:
	_report("roster", {"guild": _roster.guild, "members": members})


func _on_event(event: Dictionary) -> void:
	if event.ev in ["mail.update", "quest.update", "trade.update"]:
		_report("hint", event)
	elif event.ev == "inbox.item" and event.has("guild"):
		_report("invited", {"guild": event.guild.id, "name": event.guild.name})


func _on_list_changed(rooms: Array[Dictionary], bucket: String) -> void:
	_report("list", {"bucket": bucket, "rooms": rooms})


func _on_gap(reason: String, channel: String) -> void:
	_report("gap", {"channel": channel, "reason": reason})


func _on_message(message: Dictionary) -> void:
	_report("message", message)
	if _should_throw:
		_should_throw = false
		print(message.no_such_field)
