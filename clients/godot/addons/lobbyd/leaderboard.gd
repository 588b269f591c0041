class_name LobbydLeaderboard
extends LobbydLiveList
## The top of a board, ready to draw.

## The `id`, `starts` and `ends` of the period that the rows are of. Empty until they arrive.
var period: Dictionary = {}


func _init() -> void:
	super("user", _by_rank)


func _receive(event: Dictionary) -> void:
	match event.ev:
		"board.snapshot":
			period = event.period
			_replace(event.entries)
		"board.delta":
			_apply(event.upsert, event.remove)


static func _by_rank(one: Dictionary, other: Dictionary) -> bool:
	return one.get("position", one.rank) < other.get("position", other.rank)
