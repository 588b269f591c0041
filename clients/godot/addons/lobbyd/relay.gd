class_name LobbydRelay
extends RefCounted
## Messages between the members of a room, which are sent at once or never.

## The data is whatever that player chose to send, so check it.
signal message_received(from: String, data: Variant)
signal bytes_received(from: String, bytes: PackedByteArray)
## Messages from this sender may be missing; from anybody, if it is empty.
signal gap_found(from: String)
## One or more of this client's messages reached nobody. With nothing connected, it is a warning.
signal refused(error: LobbydError)

const Link := preload("internal/link.gd")

const _OP := "relay.send"
## No UTF-8 has this byte, so a frame that starts with it is not JSON.
const _MARK := 0xFF
const _AUDIENCES: Array[String] = ["others", "host", "team"]
const _NAMED := 3
const _LARGEST_DATA_BYTES := 8 * 1024
## The server closes the socket on a larger frame.
const _LARGEST_FRAME_BYTES := 32 * 1024
## A binary frame has one byte for the number of ids, and one for each id's length.
const _MOST_IN_A_BYTE := 255

## Null unless logged in.
var _link: Link


## Sends JSON, or a [PackedByteArray] as bytes, to `"others"`, `"host"`, `"team"` or an array of
## ids. False if the message was dropped, because the client is offline, the socket is backed up or
## the message is too large. Receivers are not told of that.
func send(data: Variant, to: Variant = "others") -> bool:
	var is_named := to is Array or to is PackedStringArray
	if not is_named and str(to) not in _AUDIENCES:
		_refuse(LobbydError.new(LobbydCodes.BAD_REQUEST, "there is no audience %s" % str(to)))
		return false
	var is_binary := data is PackedByteArray
	var audience: Variant = PackedStringArray(to) if is_named else str(to)
	var frame := _binary_frame(data, audience) if is_binary else _text_frame(data, audience)
	if frame.is_empty() or frame.size() > _LARGEST_FRAME_BYTES:
		var why := "a relay message has at most 8 KiB of data, and 100 ids"
		_refuse(LobbydError.new(LobbydCodes.TOO_LARGE, why))
		return false
	var mode := WebSocketPeer.WRITE_MODE_BINARY if is_binary else WebSocketPeer.WRITE_MODE_TEXT
	return _link != null and _link.send_unless_backed_up(frame, mode)


## Empty if there is too much data.
func _text_frame(data: Variant, to: Variant) -> PackedByteArray:
	var json := LobbydJson.encode(data)
	if json.to_utf8_buffer().size() > _LARGEST_DATA_BYTES:
		return []
	return ('{"op":"%s","data":%s,"to":%s}' % [_OP, json, LobbydJson.encode(to)]).to_utf8_buffer()


## Empty if there is too much data, or there are too many ids.
func _binary_frame(payload: PackedByteArray, to: Variant) -> PackedByteArray:
	if payload.size() > _LARGEST_DATA_BYTES:
		return []
	if to is String:
		return PackedByteArray([_MARK, _AUDIENCES.find(to)]) + payload
	var ids := PackedByteArray()
	var count := 0
	for id: String in to:
		var encoded := id.to_utf8_buffer()
		# No member has a longer id, and the server skips unknown ones too.
		if encoded.size() <= _MOST_IN_A_BYTE:
			ids += PackedByteArray([encoded.size()]) + encoded
			count += 1
	if count > _MOST_IN_A_BYTE:
		return []
	return PackedByteArray([_MARK, _NAMED, count]) + ids + payload


func _receive(event: Dictionary) -> void:
	match event.ev:
		"relay.message":
			message_received.emit(event.from, event.get("data"))
		"relay.gap":
			gap_found.emit(event.from if event.get("from") else "")
		"relay.refused":
			_refuse(LobbydError.of_refusal(event))


func _receive_bytes(frame: PackedByteArray) -> void:
	if frame.size() < 2 or frame[0] != _MARK or frame.size() < 2 + frame[1]:
		return
	var start := 2 + frame[1]
	bytes_received.emit(frame.slice(2, start).get_string_from_utf8(), frame.slice(start))


func _refuse(error: LobbydError) -> void:
	error.op = _OP
	if refused.has_connections():
		refused.emit(error)
	else:
		push_warning("lobbyd: %s" % error)
