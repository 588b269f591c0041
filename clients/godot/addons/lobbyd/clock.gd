class_name LobbydClock
extends RefCounted
## An estimate of the server's time. It sends nothing until it is first used.

## A measurement has ended, or the client has closed.
signal settled(is_measured: bool)

const Link := preload("internal/link.gd")

const _SAMPLES := 5
const _REFRESH_MS := 30_000.0
const _RETRY_MS := 1000.0
## A larger correction is made at once.
const _LARGEST_SLEW_MS := 1000.0
## A smaller one makes the clock run this much faster or slower until it is made.
const _SLEW_RATE := 0.1

var _is_used := false
var _is_closed := false
var _round_trip_ms := -1.0
## The server's time less the local one.
var _offset_ms := Time.get_unix_time_from_system() * 1000 - _local_ms()
## How far ahead of the estimate the clock was when that was made.
var _error_ms := 0.0
var _corrected_at := 0.0
var _due_at := 0.0
## Null unless logged in.
var _link: Link
var _is_pinging := false
var _pings_left := 0
var _best_trip_ms := INF
var _best_offset_ms := 0.0


## The server's time in Unix milliseconds. Before the first measurement it is the device's.
func now_ms() -> float:
	_is_used = true
	return _at(_local_ms())


## The shortest round trip of the latest measurement, or -1 before the first.
func round_trip_ms() -> float:
	_is_used = true
	return _round_trip_ms


## Measures now, or once the client is online. False if the client closes first.
func sync() -> bool:
	if _is_closed:
		return false
	_is_used = true
	_due_at = 0.0
	return await settled


func _use_link(link: Link) -> void:
	_link = link
	_is_pinging = false
	_pings_left = 0
	_due_at = 0.0


func _close() -> void:
	_is_closed = true
	settled.emit(false)


## Pings go straight to the socket, since a wait in the queue would count as distance.
func _poll() -> void:
	if not _is_used or not _link or _is_pinging:
		return
	if _pings_left == 0:
		if _local_ms() < _due_at:
			return
		_pings_left = _SAMPLES
		_best_trip_ms = INF
	_is_pinging = true
	_link.send("ping", {}, _on_pong.bind(_local_ms()))


func _on_pong(pong: LobbydResult, sent_at: float) -> void:
	var trip_ms := _local_ms() - sent_at
	# The shortest trip leaves the least doubt about when the server read its clock.
	if not pong.error and trip_ms < _best_trip_ms:
		_best_trip_ms = trip_ms
		_best_offset_ms = pong.ok.ts - sent_at - trip_ms / 2
	_is_pinging = false
	_pings_left -= 1
	if _pings_left > 0:
		return
	_due_at = _local_ms() + (_RETRY_MS if is_inf(_best_trip_ms) else _REFRESH_MS)
	if not is_inf(_best_trip_ms):
		_correct()


func _correct() -> void:
	var local := _local_ms()
	var ahead_ms := _at(local) - local - _best_offset_ms
	_error_ms = ahead_ms if _round_trip_ms >= 0 and absf(ahead_ms) <= _LARGEST_SLEW_MS else 0.0
	_corrected_at = local
	_offset_ms = _best_offset_ms
	_round_trip_ms = _best_trip_ms
	settled.emit(true)


func _at(local: float) -> float:
	return local + _offset_ms + move_toward(_error_ms, 0, (local - _corrected_at) * _SLEW_RATE)


static func _local_ms() -> float:
	return Time.get_ticks_usec() / 1000.0
