# Generated from clients/schema.json by `node clients/generate`. Do not edit.
extends RefCounted

## Each op that subscribes, with the field that tells its subscriptions apart.
const SUBJECTS: Dictionary[String, String] = {
	"presence.watch": "",
	"chat.join": "channel",
	"lobby.watch": "bucket",
	"friend.watch": "",
	"inbox.watch": "",
	"board.watch": "board",
	"guild.watch": "",
}
## Each op that ends a subscription, with the op that began it.
const UNDOES: Dictionary[String, String] = {
	"chat.leave": "chat.join",
	"lobby.unwatch": "lobby.watch",
	"board.unwatch": "board.watch",
	"guild.unwatch": "guild.watch",
}
