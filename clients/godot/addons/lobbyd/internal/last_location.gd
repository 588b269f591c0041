extends RefCounted
## The server ends a location when its player goes offline, so this sets it again on each socket.

signal renewal_refused(error: LobbydError)

const Outbox := preload("outbox.gd")
const Request := preload("request.gd")

const OP := "location.set"

var _location: Variant
var _clears := 0


func track(request: Request) -> void:
	var wanted: Variant = request.fields.get("location")
	# A clear counts at once: even if it times out, the player must not be shown again.
	if wanted == null:
		clear()
	request.finished.connect(_on_finished.bind(wanted, _clears))


func clear() -> void:
	_location = null
	_clears += 1


func renewals(is_replaced: bool) -> Array[Request]:
	if is_replaced:
		_location = null
	if _location == null:
		return []
	var request := Request.new(OP, {"location": _location})
	# As a change, it is answered before any later search or location is sent.
	request.lane = Outbox.CHANGES_LANE
	request.is_renewal = true
	request.finished.connect(_on_renewed)
	return [request]


func _on_finished(result: LobbydResult, wanted: Variant, clears_before: int) -> void:
	if not result.error and _clears == clears_before:
		_location = wanted


func _on_renewed(result: LobbydResult) -> void:
	if result.error:
		result.error.message = "%s could not be restored: %s" % [OP, result.error.message]
		renewal_refused.emit(result.error)
