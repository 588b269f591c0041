class_name LobbydRoomList
extends LobbydSubscription
## A bucket's open rooms, ready to draw.

signal changed(rooms: Array[Dictionary])

## The listings, best first.
var rooms: Array[Dictionary] = []

var _by_id: Dictionary[String, Dictionary] = {}


func _receive(event: Dictionary) -> void:
	match event.ev:
		"lobby.snapshot":
			_by_id.clear()
			_apply(event.rooms, [])
		"lobby.delta":
			_apply(event.upsert, event.remove)


func _apply(upserts: Array, removals: Array) -> void:
	for listing: Dictionary in upserts:
		_by_id[listing.id] = listing
	for id: String in removals:
		_by_id.erase(id)
	rooms = Array(_by_id.values(), TYPE_DICTIONARY, "", null)
	rooms.sort_custom(_ranks_higher)
	changed.emit(rooms)


static func _ranks_higher(one: Dictionary, other: Dictionary) -> bool:
	return one.id > other.id if one.score == other.score else one.score > other.score
