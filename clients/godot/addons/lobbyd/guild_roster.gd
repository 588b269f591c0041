class_name LobbydGuildRoster
extends LobbydLiveList
## Whichever guild the player is in, with its members, kept from a snapshot and its deltas.

const _ROLE_ORDER: Array[String] = ["leader", "officer", "member"]

## Empty while the player is in no guild. [signal changed] is emitted for its changes too.
var guild: Dictionary = {}
## The leader, the officers and then the others, each in the order in which they joined: the same
## as [member rows].
var members: Array[Dictionary]:
	get:
		return rows
## Whether the first snapshot has arrived, which tells no guild from one still loading.
var is_loaded := false

var _close: Callable


func _init(on_close: Callable) -> void:
	super("id", _by_seniority)
	_close = on_close


## Stops following the guild. [member guild] and [member members] stay as they are.
func close() -> void:
	# The client may have been freed.
	if _close.is_valid():
		_close.call(self)


func _receive(event: Dictionary) -> void:
	match event.ev:
		"guild.snapshot":
			is_loaded = true
			guild = event.guild if event.guild else {}
			_replace(event.members)
		"guild.delta":
			guild = event.guild if event.guild else guild
			_apply(event.upsert, event.remove)


## The player is now another user.
func _clear() -> void:
	if is_loaded:
		guild = {}
		_replace([])


static func _by_seniority(one: Dictionary, other: Dictionary) -> bool:
	if one.role != other.role:
		return _ROLE_ORDER.find(one.role) < _ROLE_ORDER.find(other.role)
	return one.id < other.id if one.joined == other.joined else one.joined < other.joined
