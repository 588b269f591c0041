class_name LobbydRoomList
extends LobbydLiveList
## A bucket's open rooms, ready to draw.

## The listings, best first: the same as [member rows].
var rooms: Array[Dictionary]:
	get:
		return rows


func _init() -> void:
	super("id", _by_score)


func _receive(event: Dictionary) -> void:
	match event.ev:
		"lobby.snapshot":
			_replace(event.rooms)
		"lobby.delta":
			_apply(event.upsert, event.remove)


static func _by_score(one: Dictionary, other: Dictionary) -> bool:
	return one.id > other.id if one.score == other.score else one.score > other.score
