extends RefCounted
## The latest results of matches. The server may send one twice.

const KEPT := 16

var _seen: Array[String] = []


func is_repeat(event: Dictionary) -> bool:
	var key := LobbydJson.encode([event["match"], event.reason, event.get("result")])
	if key in _seen:
		return true
	if _seen.size() == KEPT:
		_seen.pop_front()
	_seen.append(key)
	return false
