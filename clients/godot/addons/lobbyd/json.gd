class_name LobbydJson
extends RefCounted
## JSON that keeps integers and control characters, which Godot's own does not.

## A float holds every integer below this exactly.
const _EXACT_BELOW := 1e15
const _INT_MAX := "9223372036854775807"
const _INT_MIN := "-9223372036854775808"

static var _long_integer := RegEx.create_from_string(
	r'"(?:[^"\\]++|\\.)*+"(*SKIP)(*FAIL)|(?<![\d.eE+-])-?\d{16,}+(?![.eE])'
)
static var _escape_or_control := RegEx.create_from_string(r"\\.|[\x01-\x1f]")
## Random, so that no player's text can pass for a number.
static var _integer_mark := Crypto.new().generate_random_bytes(12).hex_encode()


## Whole numbers become [int]. Null if the text is not JSON.
static func decode(text: String) -> Variant:
	var parser := JSON.new()
	# Long integers cross the parser as marked strings.
	if parser.parse(_long_integer.sub(text, '"%s$0"' % _integer_mark, true)) != OK:
		return null
	return _with_integers(parser.data)


static func encode(value: Variant) -> String:
	var text := JSON.stringify(value, "", false, true)
	var repaired := ""
	var copied := 0
	# Godot writes most control characters bare, and one as \v, which JSON does not have.
	for found in _escape_or_control.search_all(text):
		var piece := "\v" if found.get_string() == r"\v" else found.get_string()
		if piece.length() == 1:
			repaired += text.substr(copied, found.get_start() - copied)
			repaired += "\\u%04x" % piece.unicode_at(0)
			copied = found.get_end()
	return repaired + text.substr(copied)


static func _with_integers(value: Variant) -> Variant:
	match typeof(value):
		TYPE_FLOAT:
			if value == floorf(value) and absf(value) < _EXACT_BELOW:
				return int(value)
		TYPE_STRING:
			if value.begins_with(_integer_mark):
				return _number(value.trim_prefix(_integer_mark))
		TYPE_ARRAY:
			for index: int in value.size():
				value[index] = _with_integers(value[index])
		TYPE_DICTIONARY:
			for key: String in value:
				value[key] = _with_integers(value[key])
	return value


static func _number(digits: String) -> Variant:
	var limit := _INT_MIN if digits.begins_with("-") else _INT_MAX
	if digits.length() < limit.length() or (digits.length() == limit.length() and digits <= limit):
		return digits.to_int()
	return digits.to_float()
