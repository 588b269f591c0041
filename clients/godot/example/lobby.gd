extends Control
## A small lobby: the open rooms of one bucket, the player's room, and chat.
##
## To choose the server and the name: godot -- --url=ws://host:8080/ws --name=Ana

const BUCKET := "casual"
const WORLD := "public:world"
const MOST_LINES := 200
const STATE_TEXTS: Dictionary[LobbydClient.State, String] = {
	LobbydClient.State.CLOSED: "Disconnected",
	LobbydClient.State.CONNECTING: "Connecting…",
	LobbydClient.State.ONLINE: "Online",
	LobbydClient.State.RECONNECTING: "Reconnecting…",
}

@export var url := "ws://127.0.0.1:8080/ws"
@export var player_name := "Godot"

@onready var _client: LobbydClient = %Client
@onready var _status: Label = %Status
@onready var _notice: Label = %Notice
@onready var _browser: Control = %Browser
@onready var _rooms: ItemList = %Rooms
@onready var _room: Control = %Room
@onready var _room_title: Label = %RoomTitle
@onready var _members: ItemList = %Members
@onready var _ready_box: CheckBox = %Ready
@onready var _chat: RichTextLabel = %Chat
@onready var _draft: LineEdit = %Draft


func _ready() -> void:
	_client.state_changed.connect(_show_state)
	_client.refused.connect(_show_error)
	_client.seat.changed.connect(_show_room)
	_client.connect_as_guest(_argument("url", url), _argument("name", player_name))
	_client.watch(BUCKET).changed.connect(_show_rooms)
	var world := _client.join(WORLD, {"recent": 20})
	world.message_received.connect(_show_message)
	world.gap_found.connect(_show_gap)


func _argument(key: String, default: String) -> String:
	for argument in OS.get_cmdline_user_args():
		if argument.begins_with("--%s=" % key):
			return argument.split("=", true, 1)[1]
	return default


func _show_state(state: LobbydClient.State) -> void:
	_status.text = STATE_TEXTS[state]


func _show_error(error: LobbydError) -> void:
	_notice.text = error.message if error else ""


func _show_rooms(rooms: Array[Dictionary]) -> void:
	_rooms.clear()
	for room in rooms:
		var row := _rooms.add_item("%d/%d  %s" % [room.players, room.capacity, room.name])
		_rooms.set_item_metadata(row, room.id)
	if rooms.is_empty():
		_rooms.set_item_disabled(_rooms.add_item("No open rooms yet"), true)


func _show_room(room: Dictionary) -> void:
	_browser.visible = room.is_empty()
	_room.visible = not room.is_empty()
	_members.clear()
	if room.is_empty():
		return
	_room_title.text = room.name
	for member: Dictionary in room.members:
		var mark := " (host)" if member.id == room.host else " (ready)" if member.ready else ""
		_members.add_item(member.name + mark, null, false)
		if member.id == _client.user.id:
			_ready_box.set_pressed_no_signal(member.ready)


func _show_message(message: Dictionary) -> void:
	if message.has("text"):
		_add_line("%s: %s" % [message.from.name, message.text])


func _show_gap(reason: String) -> void:
	if reason == "reset":
		_chat.clear()
	_add_line("Some messages are no longer available.")


func _add_line(line: String) -> void:
	# add_text reads no BBCode, so what players write stays text.
	_chat.add_text(line.replace("\n", " ") + "\n")
	if _chat.get_paragraph_count() > MOST_LINES:
		_chat.remove_paragraph(0)


func _on_rooms_item_activated(row: int) -> void:
	_show_error((await _client.room_join({"room": _rooms.get_item_metadata(row)})).error)


func _on_create_pressed() -> void:
	var title := "%s's room" % _client.user.get("name", player_name)
	_show_error((await _client.room_create(BUCKET, title, 4)).error)


func _on_ready_toggled(is_ready: bool) -> void:
	_show_error((await _client.room_set_member({"ready": is_ready})).error)


func _on_leave_pressed() -> void:
	_show_error((await _client.room_leave()).error)


func _on_draft_text_submitted(text: String) -> void:
	if text.strip_edges():
		_draft.clear()
		_show_error((await _client.chat_send(WORLD, text)).error)
