extends RefCounted
## Times HTTP requests to one URL, one after the other.

static var _url_parts := RegEx.create_from_string(
	r"^(?<scheme>https?://)\[?(?<host>(?<=\[)[^\]]+|[^/:?#]+)\]?(?::(?<port>\d+))?/?(?<path>[^#]*)"
)

var _http := HTTPClient.new()
var _url: RegExMatch
var _samples: int
var _timeout_ms: int
## -1 until the first poll, which may have had to wait for a thread.
var _deadline_ms := -1
var _trips_us: Array[int] = []
## -1 while no request is under way.
var _sent_at_us := -1
var _has_answered := false


func _init(url: String, samples: int, timeout_ms: int) -> void:
	_samples = samples
	_timeout_ms = timeout_ms
	_url = _url_parts.search(url)
	if _url:
		_open()
	else:
		push_error("lobbyd: %s is not an http:// or https:// URL" % url)


## False once it has ended.
func poll() -> bool:
	if _deadline_ms < 0:
		_deadline_ms = Time.get_ticks_msec() + _timeout_ms
	if _trips_us.size() > _samples or Time.get_ticks_msec() > _deadline_ms:
		return false
	_http.poll()
	match _http.get_status():
		HTTPClient.STATUS_RESOLVING, HTTPClient.STATUS_CONNECTING, HTTPClient.STATUS_REQUESTING:
			pass
		HTTPClient.STATUS_BODY:
			_note_answer()
			_http.read_response_body_chunk()
		HTTPClient.STATUS_CONNECTED:
			_note_answer()
			if _trips_us.size() <= _samples:
				_sent_at_us = Time.get_ticks_usec()
				_http.request(HTTPClient.METHOD_GET, "/" + _url.get_string("path"), [])
		_:
			if not _has_answered:
				return false
			# Some servers close the connection after each answer.
			_open()
	return true


## Null if nothing was measured. In a browser the first trip also sets up the connection.
func shortest_ms() -> Variant:
	if _trips_us.size() < 2:
		return null
	return roundi(_trips_us.slice(1).min() / 1000.0)


func _open() -> void:
	_sent_at_us = -1
	_has_answered = false
	var host := _url.get_string("scheme") + _url.get_string("host")
	var port := _url.get_string("port")
	_http.connect_to_host(host, port.to_int() if port else -1)


func _note_answer() -> void:
	if _sent_at_us >= 0:
		_trips_us.append(Time.get_ticks_usec() - _sent_at_us)
		_sent_at_us = -1
		_has_answered = true
