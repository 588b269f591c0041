extends RefCounted
## A request, from the call until its outcome.

@warning_ignore("unused_signal")
signal finished(result: LobbydResult)

var op: String
var fields: Dictionary
## Requests in one lane go one at a time, so that none overtakes another's retry.
var lane := ""
## Unix seconds, since ticks may stand still while a device sleeps and a nonce runs out.
var deadline := INF
## Restores a subscription, and is good for one socket only.
var is_renewal := false

var is_sent := false
var failures := 0
var not_before := 0


func _init(op_name: String, op_fields: Dictionary) -> void:
	op = op_name
	fields = op_fields.duplicate(true)
