extends RefCounted
## A request, from the call until its outcome.

signal finished(result: LobbydResult)

var op: String
var fields: Dictionary
## Requests in one lane go one at a time, so that none overtakes another's retry.
var lane := ""
## The lane of its channel's join, which it must not overtake: a send would miss its own message.
var channel_lane := ""
## What it begins or restores, if anything.
var subscription: LobbydSubscription
## Unix seconds, since ticks may stand still while a device sleeps and a nonce runs out.
var deadline := INF
## Restores a subscription or a location, and is good for one socket only.
var is_renewal := false

var is_sent := false
var was_ever_sent := false
var failures := 0
var not_before := 0


func _init(op_name: String, op_fields: Dictionary) -> void:
	op = op_name
	fields = op_fields.duplicate(true)


func finish(result: LobbydResult) -> void:
	if result.error:
		result.error.op = op
	finished.emit(result)


## A signal says what is happening now, so it is never sent late or twice.
func is_signal() -> bool:
	return op == "chat.signal"


func fields_to_send() -> Dictionary:
	return subscription._fields_to_send(fields) if subscription else fields
