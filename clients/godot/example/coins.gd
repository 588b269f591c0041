extends Node2D
## A real-time game for 2 to 8 with no game server: the first to collect enough coins wins.
## To choose the server and the name: godot example/coins.tscn -- --url=ws://host:8080/ws --name=Ana

const FIELD := Rect2i(20, 60, 600, 280)
const RADIUS := 14.0
const SPEED := 260.0
const SEND_EVERY_S := 0.05

@export var url := "ws://127.0.0.1:8080/ws"
@export var player_name := "Godot"
@export var coins_to_win := 5

var me := _spot(_random_spot())
## Where each other player last said they were, and where they are drawn on the way there.
var others: Dictionary[String, Vector2] = {}
var _drawn: Dictionary[String, Vector2] = {}
var _target := me
var _since_sent := 0.0
var _is_collecting := false
var _refereed_version := 0
var _ended_match := ""

@onready var lobby: LobbydClient = $Client
@onready var _status: Label = $Status


func _ready() -> void:
	lobby.relay.message_received.connect(_on_move)
	lobby.seat.match_ended.connect(_on_match_ended)
	lobby.seat.lost.connect(_join.unbind(1))
	lobby.connect_as_guest(_argument("url", url), _argument("name", player_name))
	_join()


func _process(delta: float) -> void:
	queue_redraw()
	if lobby.seat.is_host():
		_referee(lobby.seat.room)
	# A result may come before the room's change of state.
	if not lobby.seat.room.get("relay") or lobby.seat.room["match"] == _ended_match:
		return
	var keys := Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down")
	if keys:
		_target = me + keys * SPEED * delta
	me = me.move_toward(_target, SPEED * delta).clamp(FIELD.position, FIELD.end)
	for id in others:
		_drawn[id] = _drawn.get(id, others[id]).lerp(others[id], minf(1, 15 * delta))
	_since_sent += delta
	# Each message has the whole position, so the next makes up for one that is lost.
	if _since_sent >= SEND_EVERY_S:
		_since_sent = 0.0
		lobby.relay.send([roundi(me.x), roundi(me.y)])
	if not _is_collecting and me.distance_to(coin()) < 2 * RADIUS:
		_collect()
	var lines: Array = lobby.seat.room.members.map(func(one): return [one.name, score(one.id)])
	_status.text = "   ".join(lines.map(func(line): return "%s: %d" % line))


# Godot turns a touch into mouse events too.
func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouse and event.button_mask & MOUSE_BUTTON_MASK_LEFT:
		_target = make_input_local(event).position
	if event.is_pressed() and not event.is_echo() and lobby.seat.room.get("state") == "waiting":
		lobby.room_set_member({"ready": true})


func _draw() -> void:
	draw_rect(Rect2(FIELD).grow(RADIUS), Color.DARK_SLATE_GRAY)
	if lobby.seat.room.get("relay") and coin().is_finite():
		draw_circle(coin(), RADIUS / 2, Color.GOLD)
	for member: Dictionary in lobby.seat.room.get("members", []):
		if member.id in _drawn:
			draw_circle(_drawn[member.id], RADIUS, Color.CORAL)
	draw_circle(me, RADIUS, Color.SKY_BLUE)


func coin() -> Vector2:
	return _spot(lobby.shared.get_array("coin"))


func score(id: String) -> int:
	var points: Variant = lobby.shared.get_dictionary("scores").get(id)
	return points if points is int else 0


func _join() -> void:
	var room := {"name": "Coins", "capacity": 8, "late_join": true}
	var joined := await lobby.room_quick_join("godot-coins", {"create": room})
	_status.text = joined.error.message if joined.error else "Waiting for another player"
	if not joined.error and joined.ok.room.state == "waiting":
		lobby.room_set_member({"ready": true})


## Whoever is the host starts and ends the match, so it goes on when the host changes.
func _referee(room: Dictionary) -> void:
	if room.version == _refereed_version:
		return
	var are_ready: bool = room.members.all(func(one): return one.ready and one.connected)
	var winners: Array = room.members.filter(func(one): return score(one.id) >= coins_to_win)
	if room.state == "waiting" and room.players >= 2 and are_ready:
		_refereed_version = room.version
		var reset := await lobby.shared.set_values({"coin": _random_spot(), "scores": {}})
		if reset.error or (await lobby.room_start({"relay": true})).error:
			_refereed_version = 0
	elif room.state == "playing" and winners:
		_refereed_version = room.version
		if (await lobby.room_finish({"result": {"winner": winners[0].name}})).error:
			_refereed_version = 0


## Of two players who reach the coin together, only the first finds it as they expect.
func _collect() -> void:
	_is_collecting = true
	var before := {"coin": lobby.shared.get_array("coin")}
	var scores := lobby.shared.get_dictionary("scores")
	scores[lobby.user.id] = score(lobby.user.id) + 1
	await lobby.shared.set_values({"coin": _random_spot(), "scores": scores}, before)
	_is_collecting = false


func _on_move(from: String, data: Variant) -> void:
	if _spot(data).is_finite():
		others[from] = _spot(data)


func _on_match_ended(event: Dictionary) -> void:
	_ended_match = event["match"]
	var winner: Variant = event.result.get("winner") if event.result is Dictionary else "Nobody"
	_status.text = "%s wins. Press a key or tap to play again." % [winner]


static func _random_spot() -> Array:
	return [randi_range(FIELD.position.x, FIELD.end.x), randi_range(FIELD.position.y, FIELD.end.y)]


## Another player's data may be anything.
static func _spot(data: Variant) -> Vector2:
	var is_spot: bool = data is Array and data.size() == 2 and data[0] is int and data[1] is int
	return Vector2(data[0], data[1]) if is_spot else Vector2.INF


static func _argument(key: String, default: String) -> String:
	for argument in OS.get_cmdline_user_args():
		if argument.begins_with("--%s=" % key):
			return argument.split("=", true, 1)[1]
	return default
