class_name LobbydMembership
extends RefCounted
## The player's party, or their entry in a queue, ready to draw.

## It is empty when the player has none.
signal changed(current: Dictionary)
## The server's reason; or `unknown`, if it ended while the client was away.
signal lost(reason: String)

var current: Dictionary = {}

## The fields that tell one from the next.
var _identity: Array[String]


func _init(identity: Array[String]) -> void:
	_identity = identity


# The reason is for the one before, if that has ended.
func _welcome(latest: Variant, reason: String) -> void:
	if not latest or not _holds(latest):
		_end(reason)
	if latest:
		current = latest
		changed.emit(current)


func _show(latest: Dictionary) -> void:
	if _holds(latest) and latest.version <= current.version:
		return
	current = latest
	changed.emit(current)


func _holds(other: Dictionary) -> bool:
	return _identity.all(func(field: String) -> bool: return other[field] == current.get(field))


func _clear() -> void:
	if current:
		current = {}
		changed.emit(current)


func _end(reason: String) -> void:
	if current:
		_clear()
		lost.emit(reason)
