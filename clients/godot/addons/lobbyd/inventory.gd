class_name LobbydInventory
extends LobbydSubscription
## The player's items, kept from `item.list` and the `item.update`s around it.

## When the items first arrive, and on each change.
signal changed(items: Dictionary[String, int])

## Counts by item, without zeros. A change replaces the dictionary.
var items: Dictionary[String, int] = {}
## Whether the first list has arrived, which tells an empty inventory from one still loading.
var is_loaded := false

var _close: Callable
var _counts: Dictionary = {}
## By item, the version of its last update on this socket. An update may overtake a list.
var _updated: Dictionary[String, int] = {}
## The version of this socket's last list.
var _listed := 0


func _init(on_close: Callable) -> void:
	_close = on_close
	started.connect(_show)


## 0 for an item that the player does not have.
func count(item: String) -> int:
	return items.get(item, 0)


## Stops following the player's items. [member items] stays as it is.
func close() -> void:
	# The client may have been freed.
	if _close.is_valid():
		_close.call(self)


func _accept(fields: Dictionary, list: Dictionary) -> void:
	super(fields, list)
	var counts: Dictionary = list.items.duplicate()
	for item: String in _counts:
		if _is_newer(item, list.version):
			counts[item] = _counts[item]
	_counts = counts
	_listed = list.version
	is_loaded = true


## Versions start again after an erasure, so they count only within one socket.
func _suspend() -> void:
	super()
	_listed = 0
	_updated.clear()


func _receive(event: Dictionary) -> void:
	if event.version <= _listed:
		return
	for item: String in event.items:
		if not _is_newer(item, event.version):
			_updated[item] = event.version
			_counts[item] = event.items[item]
	_show()


## The player is now another user.
func _clear() -> void:
	_counts.clear()
	_show()


func _is_newer(item: String, version: int) -> bool:
	return _updated.get(item, 0) > version


func _show() -> void:
	if not is_loaded:
		return
	items = {}
	for item: String in _counts:
		if _counts[item] > 0:
			items[item] = _counts[item]
	changed.emit(items)
