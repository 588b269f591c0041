extends RefCounted

const FIRST_MS := 250
const LONGEST_MS := 5000

## Not the global one: a game may have seeded that, to the same value for every player.
static var _random := RandomNumberGenerator.new()


## Random, so that the clients of a dead node do not all come back at once.
static func delay_ms(failures: int) -> int:
	var ceiling := minf(LONGEST_MS, FIRST_MS * pow(2, failures))
	return int(ceiling * _random.randf_range(0.5, 1.0))
