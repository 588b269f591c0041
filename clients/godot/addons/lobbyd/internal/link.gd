extends RefCounted
## One socket: it matches replies to requests, and ends itself when it goes silent.

signal opened
signal event_received(event: Dictionary)
signal bytes_received(frame: PackedByteArray)
## The code is -1 if the server sent none.
signal ended(code: int, reason: String)

## Godot's 64 KiB would hold only one large frame in each direction.
const BUFFER_BYTES := 1 << 20
## Godot's 4,096 would hold only 10 s of the moves of seven other players at 60 Hz.
const BUFFER_FRAMES := 1 << 15
## A second's worth at the server's default limit. What waits behind more would be stale.
const BACKED_UP_BYTES := 64 * 1024
const OPEN_WITHIN_MS := 10_000

## A browser goes on receiving while a hidden tab's game stands still, and Godot drops the frames
## that its buffer has no room for. Elsewhere a full buffer holds the server back.
static var drops_when_full := OS.has_feature("web")

var _socket := WebSocketPeer.new()
var _silence_ms: int
var _is_open := false
var _is_over := false
var _last_id := 0
var _reply_handlers: Dictionary[int, Callable] = {}
var _quiet_since := Time.get_ticks_msec()
var _has_pinged := false


func _init(url: String, tls: TLSOptions, silence_ms: int) -> void:
	_silence_ms = silence_ms
	_socket.inbound_buffer_size = BUFFER_BYTES
	_socket.outbound_buffer_size = BUFFER_BYTES
	_socket.max_queued_packets = BUFFER_FRAMES
	# After a failure the socket reads as closed, which the next poll reports.
	_socket.connect_to_url(url, tls)


## The handler gets a [LobbydResult], unless the link ends first.
func send(op: String, fields: Dictionary, on_reply := Callable()) -> void:
	if _socket.get_ready_state() != WebSocketPeer.STATE_OPEN:
		return
	_last_id += 1
	_reply_handlers[_last_id] = on_reply
	if _socket.send_text(LobbydJson.encode(fields.merged({"id": _last_id, "op": op}, true))) != OK:
		_socket.close(-1)


## For a frame that gets no reply, and is worthless when late. Says whether it was sent.
func send_unless_backed_up(frame: PackedByteArray, mode: WebSocketPeer.WriteMode) -> bool:
	return (
		_socket.get_ready_state() == WebSocketPeer.STATE_OPEN
		and _socket.get_current_outbound_buffered_amount() <= BACKED_UP_BYTES
		and _socket.send(frame, mode) == OK
	)


func poll() -> void:
	_socket.poll()
	if not _is_open and _socket.get_ready_state() == WebSocketPeer.STATE_OPEN:
		_is_open = true
		_note_life()
		opened.emit()
	_read_frames()
	if _is_over:
		return
	if _socket.get_ready_state() == WebSocketPeer.STATE_CLOSED:
		_end(_socket.get_close_code(), _socket.get_close_reason())
	else:
		_check_silence()


## No signal follows.
func close() -> void:
	_is_over = true
	_socket.close()
	_socket.poll()


func _read_frames() -> void:
	var frames := 0
	var bytes := 0
	while not _is_over and _socket.get_available_packet_count() > 0:
		# The first half of the buffer is whole. A new socket catches up on all that follows it.
		if (
			drops_when_full
			and (2 * bytes > BUFFER_BYTES or 2 * frames > _socket.max_queued_packets)
		):
			_socket.close(-1)
			_end(-1, "frames may have been dropped")
			return
		var packet := _socket.get_packet()
		frames += 1
		bytes += packet.size()
		_note_life()
		if _socket.was_string_packet():
			_receive(LobbydJson.decode(packet.get_string_from_utf8()))
		else:
			bytes_received.emit(packet)


func _receive(frame: Variant) -> void:
	if frame is not Dictionary:
		return
	if frame.get("ev") is String:
		event_received.emit(frame)
	elif frame.has("id") and _reply_handlers:
		# A request that the server cannot read is answered in its turn, with a null id.
		var id: int = frame.id if frame.id is int else _reply_handlers.keys()[0]
		var on_reply: Callable = _reply_handlers.get(id, Callable())
		_reply_handlers.erase(id)
		if on_reply.is_valid():
			on_reply.call(LobbydResult.of_reply(frame))


func _note_life() -> void:
	_quiet_since = Time.get_ticks_msec()
	_has_pinged = false


func _check_silence() -> void:
	if Time.get_ticks_msec() - _quiet_since < (_silence_ms if _is_open else OPEN_WITHIN_MS):
		return
	if _has_pinged or not _is_open:
		_socket.close(-1)
		_end(-1, "the server is silent")
		return
	_quiet_since = Time.get_ticks_msec()
	_has_pinged = true
	send("ping", {})


func _end(code: int, reason: String) -> void:
	_is_over = true
	ended.emit(code, reason)
