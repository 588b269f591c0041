extends Node
## Plays the coins example through its input, and prints what it shows. With `--touch` it plays to
## the end. Otherwise it uses the keys, and stops after one coin.

const ACTIONS := {
	"ui_left": Vector2.LEFT,
	"ui_right": Vector2.RIGHT,
	"ui_up": Vector2.UP,
	"ui_down": Vector2.DOWN,
}

var _game: Node2D = preload("res://example/coins.tscn").instantiate()
var _touches := "--touch" in OS.get_cmdline_user_args()
var _has_scored := false
var _has_seen_other := false


func _ready() -> void:
	_game.coins_to_win = 3
	add_child(_game)
	await _game.lobby.seat.match_ended
	for _frame in 2:
		await get_tree().process_frame
	print(_game.get_node("Status").text)
	# A request that is still awaited would be reported as a leak.
	_game.lobby.close()
	get_tree().quit()


func _process(_delta: float) -> void:
	if not _game.lobby.seat.room.get("relay") or not _game.coin().is_finite():
		return
	if not _has_scored and _game.lobby.shared.get_dictionary("scores"):
		_has_scored = true
		print("a coin is taken")
	if _game.others and not _has_seen_other:
		_has_seen_other = true
		print("the other moves")
	if not _touches:
		_press(Vector2.ZERO if _has_scored else _game.me.direction_to(_game.coin()))
	elif _has_seen_other:
		_touch(_game.coin())


func _press(direction: Vector2) -> void:
	for action: String in ACTIONS:
		if direction.dot(ACTIONS[action]) > 0.3:
			Input.action_press(action)
		else:
			Input.action_release(action)


func _touch(spot: Vector2) -> void:
	for is_pressed: bool in [true, false]:
		var touch := InputEventScreenTouch.new()
		touch.position = get_viewport().get_final_transform() * spot
		touch.pressed = is_pressed
		Input.parse_input_event(touch)
