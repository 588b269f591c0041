class_name LobbydLatency
extends RefCounted
## Measures how far the player is from each of a queue's regions.

const Probe := preload("internal/probe.gd")

const _POLL_EVERY_US := 500

## A web export's requests go on only between frames.
static var _uses_thread := not OS.has_feature("web")


## The shortest round trip to each region's HTTP URL in milliseconds, or null if it did not answer.
## Pass the result as `latency` to `queue_join` or `party_set_member`.
static func measure(urls: Dictionary, samples := 4, timeout_ms := 3000) -> Dictionary:
	var probes := {}
	for region: String in urls:
		probes[region] = Probe.new(urls[region], samples, timeout_ms)
	var tree: SceneTree = Engine.get_main_loop()
	if _uses_thread:
		# So that the length of a frame does not count as distance.
		# High priority, because the few threads for low priority may all be loading resources.
		var task := WorkerThreadPool.add_task(_poll_to_end.bind(probes.values()), true)
		while not WorkerThreadPool.is_task_completed(task):
			await tree.process_frame
		WorkerThreadPool.wait_for_task_completion(task)
	else:
		while _poll(probes.values()):
			await tree.process_frame
	var latency := {}
	for region: String in probes:
		latency[region] = probes[region].shortest_ms()
	return latency


static func _poll_to_end(probes: Array) -> void:
	while _poll(probes):
		OS.delay_usec(_POLL_EVERY_US)


## False once every probe has ended.
static func _poll(probes: Array) -> bool:
	var is_running := false
	for probe: Probe in probes:
		is_running = probe.poll() or is_running
	return is_running
