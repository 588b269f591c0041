extends Node
## Uses the example's controls as a player would, and prints what they show.

## Whatever players write, the scene must fit in this.
const WINDOW := Vector2(640, 360)

var _lobby: Control = preload("res://example/lobby.tscn").instantiate()


func _ready() -> void:
	add_child(_lobby)
	await _shows("Rooms", "Dunes")
	_control("Rooms").item_activated.emit(0)
	await _shows("RoomTitle", "Dunes")
	_control("Ready").button_pressed = true
	await _shows("Members", "(ready)")
	_control("Draft").text_submitted.emit("hello")
	await _shows("Chat", "hello")
	_control("Leave").pressed.emit()
	await _shows("Rooms", "1/4")
	_control("Create").pressed.emit()
	await _shows("RoomTitle", "'s room")
	get_tree().quit()


func _control(unique_name: String) -> Control:
	return _lobby.get_node("%" + unique_name)


func _shows(unique_name: String, part: String) -> void:
	var control := _control(unique_name)
	while not control.is_visible_in_tree() or part not in " | ".join(_lines(control)):
		await get_tree().process_frame
	print("%s: %s" % [unique_name, " | ".join(_lines(control))])
	var needed := _lobby.get_combined_minimum_size()
	if needed.max(WINDOW) != WINDOW:
		print("The scene needs %s" % needed)


func _lines(control: Control) -> PackedStringArray:
	if control is ItemList:
		return range(control.item_count).map(control.get_item_text)
	if control is RichTextLabel:
		return control.get_parsed_text().split("\n", false)
	return [control.text]
