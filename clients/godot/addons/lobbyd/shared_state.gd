class_name LobbydSharedState
extends RefCounted
## A live copy of the shared state of the player's room.
##
## Any member can write anything, so each typed getter gives its default for a value of another
## type, as it does for none. Arrays and dictionaries are copies.

## The keys whose values are now different.
signal changed(keys: PackedStringArray)

const Request := preload("internal/request.gd")

const _NOTHING := {"room": "", "version": 0, "values": {}}

## Empty outside a room. Do not modify it.
var values: Dictionary = {}
## That of the latest write that [member values] shows, or 0.
var version := 0

var _request: Callable
var _room := ""
## The sum of the server's updates. They may come before the seat in their room does.
var _received := _NOTHING
## This client's accepted writes whose updates are still to come.
var _written: Array[Dictionary] = []


func _init(request: Callable) -> void:
	_request = request


## Writes all of the values, or fails with `conflict` if any key in [param expect] has another
## value. Null means absent in both. After a success, the copy shows the write or something newer.
func set_values(new_values: Dictionary, expect: Dictionary = {}) -> LobbydResult:
	var options := {"expect": expect} if expect else {}
	return await _request.call("shared.set", {"values": new_values}, true, options)


func get_bool(key: String, default := false) -> bool:
	return _typed(key, default)


func get_int(key: String, default := 0) -> int:
	return _typed(key, default)


func get_float(key: String, default := 0.0) -> float:
	# A whole number arrives as an int.
	return values[key] if values.get(key) is int else _typed(key, default)


func get_string(key: String, default := "") -> String:
	return _typed(key, default)


func get_array(key: String, default := []) -> Array:
	return _typed(key, default).duplicate(true)


func get_dictionary(key: String, default := {}) -> Dictionary:
	return _typed(key, default).duplicate(true)


func _typed(key: String, default: Variant) -> Variant:
	return values[key] if typeof(values.get(key)) == typeof(default) else default


## The new socket's first update replaces all that is shown, own writes included.
func _welcome() -> void:
	_received = {"room": _room, "version": version, "values": values}
	_written.clear()


func _enter(room: Dictionary) -> void:
	var id: String = room.get("id", "")
	if id == _room:
		return
	if _received.room == _room:
		_received = _NOTHING
	_room = id
	_show()


func _track(request: Request, is_leaving: bool) -> void:
	# The room is named so that a late retry cannot write to the player's next one.
	if _room and not is_leaving:
		request.fields.get_or_add("room", _room)
	request.finished.connect(_on_written.bind(request.fields))


## Shows a write as soon as it is accepted, since the reply may come before the update.
func _on_written(result: LobbydResult, fields: Dictionary) -> void:
	if result.error:
		return
	# As the others will read them.
	var sent: Dictionary = LobbydJson.decode(LobbydJson.encode(fields["values"]))
	var room: Variant = fields.get("room", _room)
	_written.append({"room": room, "version": result.ok.version, "values": sent})
	_show()


func _receive(update: Dictionary) -> void:
	var is_whole: bool = update.get("whole", false)
	# The first update of each seat and each socket is whole.
	if not is_whole and (update.room != _received.room or update.version <= _received.version):
		return
	var sum := _patched({} if is_whole else _received["values"], update["values"])
	_received = {"room": update.room, "version": update.version, "values": sum}
	_show()


func _show() -> void:
	var base := _received if _received.room == _room else _NOTHING
	var before := values
	values = base["values"]
	version = base.version
	for own: Dictionary in _written.duplicate():
		if own.room != _room or own.version <= base.version:
			_written.erase(own)
		else:
			values = _patched(values, own["values"])
			version = own.version
	var keys := PackedStringArray()
	for key: String in before.merged(values):
		# In arrays, since `!=` fails on values of different types.
		if [before.get(key)] != [values.get(key)]:
			keys.append(key)
	if keys:
		changed.emit(keys)


static func _patched(old: Dictionary, changes: Dictionary) -> Dictionary:
	var patched := old.merged(changes, true)
	for key: String in changes:
		if changes[key] == null:
			patched.erase(key)
	return patched
