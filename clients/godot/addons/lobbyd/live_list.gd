class_name LobbydLiveList
extends LobbydSubscription
## Sorted rows, such as the top of a ranking, kept from a snapshot and its deltas.

signal changed(rows: Array[Dictionary])

## Best first.
var rows: Array[Dictionary] = []

## The field by which a delta names a row.
var _key: String
var _ranks_higher: Callable
var _by_key: Dictionary[String, Dictionary] = {}


func _init(key: String, ranks_higher: Callable) -> void:
	_key = key
	_ranks_higher = ranks_higher


func _replace(snapshot: Array) -> void:
	_by_key.clear()
	_apply(snapshot, [])


func _apply(upserts: Array, removals: Array) -> void:
	for row: Dictionary in upserts:
		_by_key[row[_key]] = row
	for key: String in removals:
		_by_key.erase(key)
	rows = Array(_by_key.values(), TYPE_DICTIONARY, "", null)
	rows.sort_custom(_ranks_higher)
	changed.emit(rows)
