class_name LobbydChannel
extends LobbydSubscription
## A chat channel's events, each once and in order, whatever happens to the socket.

## A hidden or deleted message has no `text`.
signal message_received(message: Dictionary)
## Messages are missing: `trimmed`, or `reset`, after which the local copy should be dropped.
signal gap_found(reason: String)
## Any event of the channel, such as `chat.signal` or `chat.deleted`.
signal event_received(event: Dictionary)

## The position reached. Join with it as `after` to go on from here in a later run.
var cursor := ""


func _accept(fields: Dictionary, ok: Dictionary) -> void:
	super(fields, ok)
	cursor = ok.cursor


func _renewal_fields() -> Dictionary:
	return {"channel": _fields.channel, "after": cursor}


func _receive(event: Dictionary) -> void:
	if event.get("cursor") is String:
		cursor = event.cursor
	match event.ev:
		"chat.message":
			message_received.emit(event)
		"chat.gap":
			gap_found.emit(event.reason)
	event_received.emit(event)
