class_name LobbydSubscription
extends RefCounted
## A join or a watch, which the client makes again on each new socket.

@warning_ignore_start("unused_signal", "unused_private_class_variable")

## The server has accepted it: at first, and after each reconnect.
signal started
## The server has refused or ended it. The reason is an error's code, or that of a `chat.left`.
signal ended(reason: String)

## Whether it is in effect on the present socket.
var is_live := false

var _op: String
## What was last accepted, or null.
var _fields: Variant
## How many of the game's own requests for it are under way.
var _pending := 0


func _accept(fields: Dictionary, _ok: Dictionary) -> void:
	_fields = fields


func _fields_to_send(fields: Dictionary) -> Dictionary:
	return fields


func _suspend() -> void:
	is_live = false


func _receive(_event: Dictionary) -> void:
	pass
