class_name LobbydSeat
extends RefCounted
## The room that the player is in, ready to draw.

## The room is empty when the player is in none.
signal changed(room: Dictionary)
## `left`, `kicked`, `timeout` or `closed`; or `unknown`, if it ended while the client was away.
signal lost(reason: String)
## Once for each match. The ticket has the game server's `address`. A relayed match has none.
signal match_started(ticket: Dictionary)
## Once for each result, with the `room`, `match`, `result` and `reason` of `match.result`.
signal match_ended(event: Dictionary)

var room: Dictionary = {}

var _announced_match: Variant
var _user_id := ""


func is_host() -> bool:
	return room.get("host") == _user_id


## A spectator is in the room's `spectators`, and not in its `members`.
func is_spectator() -> bool:
	return room.get("spectators", []).any(func(one: Dictionary) -> bool: return one.id == _user_id)


func _welcome(welcome: Dictionary, was_leaving: bool) -> void:
	_user_id = welcome.user.id
	if room and (not welcome.room or welcome.room.id != room.id):
		_end("left" if was_leaving else "unknown")
	if welcome.room:
		_show(welcome.room)
	if welcome.ticket:
		_announce(welcome.ticket)


# Replies are not used: one may be overtaken by a `room.left`, and would bring the room back.
func _receive(event: Dictionary) -> void:
	match event.ev:
		"room.state":
			_show(event.room)
		"room.ticket":
			_announce(event)
		"match.result":
			match_ended.emit(event)
		"room.left":
			if room and event.room == room.id:
				_end(event.reason)


func _show(latest: Dictionary) -> void:
	if room and latest.id == room.id and latest.version <= room.version:
		return
	room = latest
	changed.emit(room)


func _announce(ticket: Dictionary) -> void:
	if ticket["match"] != _announced_match:
		_announced_match = ticket["match"]
		match_started.emit(ticket)


func _clear() -> void:
	if room:
		# A player who comes back to the match needs a ticket again.
		if room["match"] == _announced_match:
			_announced_match = null
		room = {}
		changed.emit(room)


func _end(reason: String) -> void:
	_clear()
	lost.emit(reason)
