extends RefCounted
## Follows the ops that begin and end joins and watches, and routes events to them.

## A renewed watch has told who is online now, which may have changed while the client was away.
signal presence_renewed(users: Array)
signal renewal_refused(error: LobbydError)
## A channel has missed events, which joining from its cursor brings again.
signal renewal_needed(renewal: Request)
signal roster_closed

const Request := preload("request.gd")
const Topics := preload("topics.gd")

var _by_key: Dictionary[String, LobbydSubscription] = {}


static func concerns(op: String) -> bool:
	return op in Topics.SUBJECTS or op in Topics.UNDOES


static func key_of(op: String, fields: Dictionary) -> String:
	return "%s %s" % [op, fields.get(Topics.SUBJECTS.get(op, ""), "")]


func find(op: String, fields: Dictionary) -> LobbydSubscription:
	return _by_key.get(key_of(op, fields))


func inventory() -> LobbydInventory:
	return find("item.list", {})


func roster() -> LobbydGuildRoster:
	return find("guild.watch", {})


## Null for a request that ends a subscription.
func track(request: Request) -> LobbydSubscription:
	request.lane = key_of(Topics.UNDOES.get(request.op, request.op), request.fields)
	if request.op in Topics.UNDOES:
		_forget(request.lane)
		return null
	if request.lane not in _by_key:
		_by_key[request.lane] = _create(request.op)
	var subscription := _by_key[request.lane]
	subscription._op = request.op
	subscription._pending += 1
	_follow(request, subscription)
	return subscription


func suspend() -> void:
	for subscription: LobbydSubscription in _by_key.values():
		subscription._suspend()


func renewals() -> Array[Request]:
	var requests: Array[Request] = []
	for key in _by_key:
		if _by_key[key]._fields != null:
			requests.append(_renewal(key))
	return requests


## False for a channel's event that is out of turn. [param route] takes a gap that it finds.
func admits(event: Dictionary, route: Callable) -> bool:
	var channel := find("chat.join", event) as LobbydChannel
	if not channel or channel._fields == null or channel._admits(event, route):
		return true
	if event.seq > channel._last_seq and channel.is_live:
		channel.is_live = false
		renewal_needed.emit(_renewal(key_of("chat.join", event)))
	return false


func receive(event: Dictionary) -> void:
	if event.ev == "item.update" and inventory():
		inventory()._receive(event)
	var op: String = "chat.join" if event.has("channel") else event.ev.get_slice(".", 0) + ".watch"
	if op not in Topics.SUBJECTS:
		return
	var subscription := find(op, event)
	if not subscription or subscription._fields == null:
		return
	subscription._receive(event)
	if event.ev == "chat.left":
		_end(key_of(op, event), subscription, event.reason)


func clear() -> void:
	suspend()
	_by_key.clear()


func _create(op: String) -> LobbydSubscription:
	match op:
		"chat.join":
			return LobbydChannel.new()
		"lobby.watch":
			return LobbydRoomList.new()
		"board.watch":
			return LobbydLeaderboard.new()
		"guild.watch":
			return LobbydGuildRoster.new(_close_roster)
		"item.list":
			return LobbydInventory.new(_close_inventory)
	return LobbydSubscription.new()


func _close_inventory(closed: LobbydInventory) -> void:
	if closed == inventory():
		_forget(key_of("item.list", {}))


func _close_roster(closed: LobbydGuildRoster) -> void:
	if closed == roster():
		roster_closed.emit()


func _renewal(key: String) -> Request:
	var subscription := _by_key[key]
	var request := Request.new(subscription._op, subscription._fields)
	request.lane = key
	request.is_renewal = true
	_follow(request, subscription)
	return request


func _follow(request: Request, subscription: LobbydSubscription) -> void:
	request.subscription = subscription
	# Not the request itself, which would then keep itself alive.
	var context := [request.lane, request.fields, request.is_renewal, subscription]
	request.finished.connect(_on_finished.bindv(context))


func _on_finished(
	result: LobbydResult,
	key: String,
	fields: Dictionary,
	is_renewal: bool,
	subscription: LobbydSubscription
) -> void:
	if not is_renewal:
		subscription._pending -= 1
	if _by_key.get(key) != subscription:
		return
	if not result.error:
		subscription._accept(fields, result.ok)
		subscription.is_live = true
		subscription.started.emit()
		if is_renewal and subscription._op == "presence.watch":
			presence_renewed.emit(result.ok.users)
	elif not subscription.is_live:
		_end(key, subscription, result.error.code)
		if is_renewal:
			var message := (
				"%s could not be restored: %s" % [key.strip_edges(), result.error.message]
			)
			result.error.message = message
			renewal_refused.emit(result.error)


func _end(key: String, subscription: LobbydSubscription, reason: String) -> void:
	subscription.is_live = false
	subscription._fields = null
	if subscription._pending == 0 and _by_key.get(key) == subscription:
		_forget(key)
		subscription.ended.emit(reason)


func _forget(key: String) -> void:
	if key in _by_key:
		_by_key[key].is_live = false
		_by_key.erase(key)
