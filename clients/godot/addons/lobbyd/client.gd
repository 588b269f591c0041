# gdlint: disable=max-public-methods
# Generated from clients/schema.json by `node clients/generate`. Do not edit.
class_name LobbydClient
extends LobbydCore
## A player's connection to lobbyd, with a method for each op. [LobbydCore] has the rest.

@warning_ignore_start("shadowed_variable_base_class")


## Replaces the connection's token with a new one for the same user, so that the socket stays open.
func auth_refresh(token: String) -> LobbydResult:
	return await _request("auth.refresh", {"token": token}, false)


## Gives all that the calling guest owns to the user of `token`. The socket then closes with 4003,
## and the player logs in with the token. If both have progress, it answers `conflict` until `keep`
## says whose stays.
## Options: `keep`.
func account_link(token: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("account.link", {"token": token}, true, options)


## Reads the server's time, in Unix milliseconds.
func ping() -> LobbydResult:
	return await _request("ping", {}, false)


## Reads whether these users are online, and subscribes to their `presence.update`. The list
## replaces any earlier one.
func presence_watch(users: Array) -> LobbydResult:
	return await _request("presence.watch", {"users": users}, false)


## Counts the users who are online in the whole game.
func presence_count() -> LobbydResult:
	return await _request("presence.count", {}, false)


## Subscribes to a channel's events. They start after the cursor `after`, with the last `recent`
## messages, or by default with the next message. Joining again restarts from the new position.
## Options: `after`, `recent`.
func chat_join(channel: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("chat.join", {"channel": channel}, false, options)


## Unsubscribes from a channel.
func chat_leave(channel: String) -> LobbydResult:
	return await _request("chat.leave", {"channel": channel}, false)


## Sends a message to a channel. The caller need not have joined it.
## Options: `data`.
func chat_send(channel: String, text: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("chat.send", {"channel": channel, "text": text}, true, options)


## Reads a channel's latest messages, or those before the cursor `before`. The oldest comes first.
## Options: `before`, `limit`.
func chat_history(channel: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("chat.history", {"channel": channel}, false, options)


## Sends a signal, such as `typing`, to those who have joined a channel. A signal is not stored.
## Options: `data`.
func chat_signal(channel: String, type: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("chat.signal", {"channel": channel, "type": type}, false, options)


## Lists and counts the users who have joined a channel.
## Options: `cursor`, `limit`.
func chat_members(channel: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("chat.members", {"channel": channel}, false, options)


## Lists the busiest public channels.
## Options: `limit`.
func chat_trending(options: Dictionary = {}) -> LobbydResult:
	return await _request("chat.trending", {}, false, options)


## Gives the name of the channel for direct messages between the caller and another user.
func chat_dm(user: String) -> LobbydResult:
	return await _request("chat.dm", {"user": user}, false)


## Lists the caller's direct conversations, the most recently active first.
## Options: `cursor`, `limit`.
func dm_list(options: Dictionary = {}) -> LobbydResult:
	return await _request("dm.list", {}, false, options)


## Marks a direct message and all earlier ones as read, on all of the caller's devices.
func dm_read(channel: String, cursor: String) -> LobbydResult:
	return await _request("dm.read", {"channel": channel, "cursor": cursor}, true)


## Lists the rooms of a bucket that can be joined, highest `score` first. A bucket is a group of
## rooms that the game names, such as `ranked`.
## Options: `limit`, `cursor`, `filter`.
func lobby_list(bucket: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("lobby.list", {"bucket": bucket}, false, options)


## Subscribes to the first page of a bucket's room list, which arrives as `lobby.snapshot` and
## `lobby.delta`. Replaces any earlier watch of that bucket.
## Options: `limit`, `filter`.
func lobby_watch(bucket: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("lobby.watch", {"bucket": bucket}, false, options)


## Unsubscribes from a bucket's room list.
func lobby_unwatch(bucket: String) -> LobbydResult:
	return await _request("lobby.unwatch", {"bucket": bucket}, false)


## Suggests a bucket's rooms that are near the caller's rating. With `hold`, it also reserves a seat
## for a short time in the best one.
## Options: `limit`, `filter`, `hold`.
func lobby_recommend(bucket: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("lobby.recommend", {"bucket": bucket}, true, options)


## Lists the busiest buckets.
## Options: `limit`.
func lobby_trending(options: Dictionary = {}) -> LobbydResult:
	return await _request("lobby.trending", {}, false, options)


## Creates a room, with the caller as its host.
## Options: `meta`, `data`, `visibility`, `password`, `guild`, `min_players`, `teams`, `late_join`,
## `spectators`, `location`, `solo`.
func room_create(
	bucket: String, name: String, capacity: int, options: Dictionary = {}
) -> LobbydResult:
	return await _request(
		"room.create", {"bucket": bucket, "name": name, "capacity": capacity}, true, options
	)


## Joins a room by its id (`room`) or its `code`, as a player or with `spectate` as a spectator.
## Joining the room that the caller is already in succeeds, if it asks for the role that they have.
## Options: `room`, `code`, `password`, `spectate`, `solo`.
func room_join(options: Dictionary = {}) -> LobbydResult:
	return await _request("room.join", {}, true, options)


## Joins the best listed room that matches `filter`. If there is none, it creates the room in
## `create`, or without that gives `not_found`.
## Options: `filter`, `create`, `solo`.
func room_quick_join(bucket: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("room.quick_join", {"bucket": bucket}, true, options)


## Reads the caller's room. During a match, it also gives a fresh ticket for the game server.
## Options: `room`.
func room_get(options: Dictionary = {}) -> LobbydResult:
	return await _request("room.get", {}, false, options)


## Leaves the caller's room.
## Options: `room`.
func room_leave(options: Dictionary = {}) -> LobbydResult:
	return await _request("room.leave", {}, true, options)


## Replaces the room's fields that are given. Only the host may.
## Options: `room`, `name`, `capacity`, `meta`, `data`, `visibility`, `locked`, `late_join`,
## `spectators`, `password`, `location`, `if_version`.
func room_update(options: Dictionary = {}) -> LobbydResult:
	return await _request("room.update", {}, true, options)


## Changes the caller's `ready`, `data` or `team`. The host may also move another member, with
## `user` and `team`.
## Options: `room`, `ready`, `data`, `team`, `user`.
func room_set_member(options: Dictionary = {}) -> LobbydResult:
	return await _request("room.set_member", {}, true, options)


## Removes a member, who cannot join the room again. Only the host may.
## Options: `room`.
func room_kick(user: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("room.kick", {"user": user}, true, options)


## Makes another member the host. Only the host may.
## Options: `room`.
func room_transfer(user: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("room.transfer", {"user": user}, true, options)


## Starts a match: through the `relay`, at the `address` where a player runs the game, or else on a
## server that the backend assigns. Only the host may.
## Options: `room`, `address`, `relay`.
func room_start(options: Dictionary = {}) -> LobbydResult:
	return await _request("room.start", {}, true, options)


## Ends a match that was started with `address` or `relay`, and sends its players `match.result`.
## Only the host may.
## Options: `room`, `result`.
func room_finish(options: Dictionary = {}) -> LobbydResult:
	return await _request("room.finish", {}, true, options)


## Invites a user to the caller's room. The invitation arrives in their inbox.
## Options: `room`.
func room_invite(user: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("room.invite", {"user": user}, true, options)


## Changes keys of the room's shared state, all together. With `expect`, it changes nothing and
## gives `conflict` unless those keys have those values.
## Options: `room`, `expect`.
func shared_set(values: Dictionary, options: Dictionary = {}) -> LobbydResult:
	return await _request("shared.set", {"values": values}, true, options)


## Reads all of the room's shared state, which also arrives unasked as `shared.update`.
## Options: `room`.
func shared_get(options: Dictionary = {}) -> LobbydResult:
	return await _request("shared.get", {}, false, options)


## Creates a party, a group that joins rooms and queues together, with the caller as its leader.
## Options: `open`.
func party_create(options: Dictionary = {}) -> LobbydResult:
	return await _request("party.create", {}, true, options)


## Opens the party to its members' friends or closes it, and makes or removes its code. Only the
## leader may.
## Options: `open`, `code`.
func party_update(options: Dictionary = {}) -> LobbydResult:
	return await _request("party.update", {}, true, options)


## Sets the `roles` and the `latency` with which the caller's leader takes them into a queue. A
## field that is left out stays as it is, and an empty one is cleared.
## Options: `roles`, `latency`.
func party_set_member(options: Dictionary = {}) -> LobbydResult:
	return await _request("party.set_member", {}, true, options)


## Invites a user to the caller's party. The invitation arrives in their inbox.
func party_invite(user: String) -> LobbydResult:
	return await _request("party.invite", {"user": user}, true)


## Joins a party by its id (`party`), by its `code`, or through a friend who is in it (`user`).
## Without a code, the caller needs an invitation, or the party must be open and have a friend of
## theirs.
## `party` may be null.
## Options: `code`, `user`.
func party_join(party: Variant, options: Dictionary = {}) -> LobbydResult:
	return await _request("party.join", {"party": party}, true, options)


## Reads the caller's party.
func party_get() -> LobbydResult:
	return await _request("party.get", {}, false)


## Leaves the party. If the party was in a matchmaking queue, it leaves that queue.
func party_leave() -> LobbydResult:
	return await _request("party.leave", {}, true)


## Removes a member from the party. Only the leader may.
func party_kick(user: String) -> LobbydResult:
	return await _request("party.kick", {"user": user}, true)


## Makes another member the leader. Only the leader may.
func party_transfer(user: String) -> LobbydResult:
	return await _request("party.transfer", {"user": user}, true)


## Lists the game's matchmaking queues.
func queue_list() -> LobbydResult:
	return await _request("queue.list", {}, false)


## Joins a matchmaking queue. The match arrives as `room.state`. Joining again with the same
## attributes and roles succeeds. Whoever is still in the room of a queue's match that is over
## leaves that room.
## Options: `attributes`, `roles`, `latency`, `solo`.
func queue_join(queue: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("queue.join", {"queue": queue}, true, options)


## Accepts the match that the queue has offered in `queue.state`.
func queue_accept(queue: String) -> LobbydResult:
	return await _request("queue.accept", {"queue": queue}, true)


## Takes the caller and their party out of the queue, and declines any match that was offered.
func queue_leave(queue: String) -> LobbydResult:
	return await _request("queue.leave", {"queue": queue}, true)


## Reads the ratings of up to 100 users.
func rating_get(rating: String, users: Array) -> LobbydResult:
	return await _request("rating.get", {"rating": rating, "users": users}, false)


## Lists the caller's past matches, newest first: 20 by default and at most 100. It needs a
## database.
## Options: `cursor`, `limit`.
func match_history(options: Dictionary = {}) -> LobbydResult:
	return await _request("match.history", {}, false, options)


## Sends a friend request. If the other user has already sent one to the caller, the two become
## friends.
func friend_request(user: String) -> LobbydResult:
	return await _request("friend.request", {"user": user}, true)


## Accepts a friend request from `user`.
func friend_accept(user: String) -> LobbydResult:
	return await _request("friend.accept", {"user": user}, true)


## Declines a friend request from `user`.
func friend_decline(user: String) -> LobbydResult:
	return await _request("friend.decline", {"user": user}, true)


## Ends a friendship, or removes a friend request in either direction.
func friend_remove(user: String) -> LobbydResult:
	return await _request("friend.remove", {"user": user}, true)


## Lists the caller's friends, in order of id.
## Options: `cursor`, `limit`.
func friend_list(options: Dictionary = {}) -> LobbydResult:
	return await _request("friend.list", {}, false, options)


## Lists the pending friend requests to and from the caller.
func friend_requests() -> LobbydResult:
	return await _request("friend.requests", {}, false)


## Lists the friends that the caller and another user have in common.
## Options: `cursor`, `limit`.
func friend_common(user: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("friend.common", {"user": user}, false, options)


## Subscribes to `friend.update`, `friend.removed` and `friend.pending`. The first events give the
## current friends and requests.
func friend_watch() -> LobbydResult:
	return await _request("friend.watch", {}, false)


## Changes the caller's status and privacy settings. A field that is left out keeps its value.
## Options: `status`, `text`, `whispers`, `invitations`, `requests`, `presence`.
func status_set(options: Dictionary = {}) -> LobbydResult:
	return await _request("status.set", {}, true, options)


## Reads the caller's status and privacy settings.
func status_get() -> LobbydResult:
	return await _request("status.get", {}, false)


## Finds the users with exactly this name, or the user with this id. It leaves out those who are
## banned, and those whom the caller may not contact. Without a database, a name finds only users
## who are online.
func user_find(name: String) -> LobbydResult:
	return await _request("user.find", {"name": name}, false)


## Blocks a user. This also ends any friendship or friend request between the two.
func user_block(user: String) -> LobbydResult:
	return await _request("user.block", {"user": user}, true)


## Unblocks a user.
func user_unblock(user: String) -> LobbydResult:
	return await _request("user.unblock", {"user": user}, true)


## Lists the users whom the caller has blocked, in order of id.
## Options: `cursor`, `limit`.
func user_blocks(options: Dictionary = {}) -> LobbydResult:
	return await _request("user.blocks", {}, false, options)


## Reports a `user` to the moderators, or the message that has the cursor `target` in `channel`.
## Options: `user`, `channel`, `target`, `reason`.
func user_report(options: Dictionary = {}) -> LobbydResult:
	return await _request("user.report", {}, true, options)


## Subscribes to the caller's inbox of invitations and notices. Each item that is already there
## arrives first, as `inbox.item`.
func inbox_watch() -> LobbydResult:
	return await _request("inbox.watch", {}, false)


## Removes an item and all earlier ones from the inbox, on all of the caller's devices.
func inbox_ack(cursor: String) -> LobbydResult:
	return await _request("inbox.ack", {"cursor": cursor}, true)


## Removes one item from the inbox, on all of the caller's devices.
func inbox_remove(cursor: String) -> LobbydResult:
	return await _request("inbox.remove", {"cursor": cursor}, true)


## Says where the caller is, or clears that. Others can then find the caller, until the caller goes
## offline. A location on the globe is snapped to about a kilometre.
## `location` may be null.
func location_set(location: Variant) -> LobbydResult:
	return await _request("location.set", {"location": location}, true)


## Lists the players nearest to the caller, who must have set a location. It gives distances, and no
## coordinates.
## Options: `limit`.
func user_nearby(radius: float, options: Dictionary = {}) -> LobbydResult:
	return await _request("user.nearby", {"radius": radius}, false, options)


## Lists the rooms of a bucket's list that are nearest to a location. It gives distances, and no
## coordinates.
## Options: `filter`, `location`, `limit`.
func lobby_nearby(bucket: String, radius: float, options: Dictionary = {}) -> LobbydResult:
	return await _request("lobby.nearby", {"bucket": bucket, "radius": radius}, false, options)


## Lists the backend's places, such as NPCs and events, that are nearest to a location.
## Options: `location`, `limit`.
func place_nearby(radius: float, options: Dictionary = {}) -> LobbydResult:
	return await _request("place.nearby", {"radius": radius}, false, options)


## Lists the leaderboards and the patterns of leaderboards, each with its current period.
func board_list() -> LobbydResult:
	return await _request("board.list", {}, false)


## Submits a score of the caller's, to a leaderboard whose setting `submit` is `players`.
func board_submit(board: String, score: int) -> LobbydResult:
	return await _request("board.submit", {"board": board, "score": score}, true)


## Reads a leaderboard, starting at the top rank.
## Options: `period`, `guild`, `cursor`, `limit`.
func board_top(board: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("board.top", {"board": board}, false, options)


## Reads the rank of the caller or of `user`, and `limit` entries with that rank in the middle.
## Options: `period`, `guild`, `user`, `limit`.
func board_around(board: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("board.around", {"board": board}, false, options)


## Reads a leaderboard of only the caller and their friends.
## Options: `period`, `cursor`, `limit`.
func board_friends(board: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("board.friends", {"board": board}, false, options)


## Ranks the guilds against each other, by their members' scores.
## Options: `period`, `around`, `cursor`, `limit`.
func board_guilds(board: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("board.guilds", {"board": board}, false, options)


## Counts a leaderboard's scores from `min` to `max`, both included.
## Options: `period`, `guild`, `min`, `max`.
func board_count(board: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("board.count", {"board": board}, false, options)


## Subscribes to the top of a leaderboard, which arrives as `board.snapshot` and `board.delta`.
## Replaces any earlier watch of that board.
## Options: `limit`.
func board_watch(board: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("board.watch", {"board": board}, false, options)


## Unsubscribes from a leaderboard.
func board_unwatch(board: String) -> LobbydResult:
	return await _request("board.unwatch", {"board": board}, false)


## Reads the player cards of up to 100 users. A card holds numbers that the backend sets, such as a
## level. Only its owner sees a private field.
func card_get(users: Array) -> LobbydResult:
	return await _request("card.get", {"users": users}, false)


## Reads the profiles of up to 100 users, which lobbyd fetches from the game's backend and caches.
func profile_get(users: Array) -> LobbydResult:
	return await _request("profile.get", {"users": users}, false)


## Stores a JSON value under a key of the caller's. The reply comes once the database has it.
## Options: `if_version`, `public`.
func save_put(key: String, value: Variant, options: Dictionary = {}) -> LobbydResult:
	return await _request("save.put", {"key": key, "value": value}, true, options)


## Reads a save of the caller's, or a public save of `user`.
## Options: `user`.
func save_get(key: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("save.get", {"key": key}, false, options)


## Lists the caller's saves, or the public saves of `user`, without their values.
## Options: `user`, `cursor`, `limit`.
func save_list(options: Dictionary = {}) -> LobbydResult:
	return await _request("save.list", {}, false, options)


## Deletes a save of the caller's, as `save.put` with a null `value` does.
## Options: `if_version`.
func save_delete(key: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("save.delete", {"key": key}, true, options)


## Reads the caller's items. Changes arrive unasked as `item.update`.
func item_list() -> LobbydResult:
	return await _request("item.list", {}, false)


## Lists the game's items, with the most that a player can hold of each, and whether it can be
## traded.
## Options: `cursor`, `limit`.
func item_catalog(options: Dictionary = {}) -> LobbydResult:
	return await _request("item.catalog", {}, false, options)


## Reads where the caller stands in each of the game's daily check-ins.
func checkin_list() -> LobbydResult:
	return await _request("checkin.list", {}, false)


## Reads one month of a check-in, with the days on which the caller claimed it.
## Options: `month`.
func checkin_calendar(checkin: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("checkin.calendar", {"checkin": checkin}, false, options)


## Claims today's reward of a check-in. The second time in a day, it gives `conflict`.
func checkin_claim(checkin: String) -> LobbydResult:
	return await _request("checkin.claim", {"checkin": checkin}, true)


## Lists the game's quests, with the caller's progress.
## Options: `cursor`, `limit`.
func quest_list(options: Dictionary = {}) -> LobbydResult:
	return await _request("quest.list", {}, false, options)


## Claims a quest's reward. It gives `not_ready` until the quest is complete, and `conflict` once it
## is claimed.
func quest_claim(quest: String) -> LobbydResult:
	return await _request("quest.claim", {"quest": quest}, true)


## Lists the shop's offers, with the caller's purchases and the stock that is left.
## Options: `cursor`, `limit`.
func shop_list(options: Dictionary = {}) -> LobbydResult:
	return await _request("shop.list", {}, false, options)


## Pays an offer's cost, and gets its reward. It gives `conflict` if the cost, the limit or the
## stock is in the way.
## Options: `count`, `max_cost`.
func shop_buy(offer: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("shop.buy", {"offer": offer}, true, options)


## Lists the game's draws.
## Options: `cursor`, `limit`.
func draw_list(options: Dictionary = {}) -> LobbydResult:
	return await _request("draw.list", {}, false, options)


## Reads the chance of each of a draw's prizes, with and without pity.
## Options: `cursor`, `limit`.
func draw_odds(draw: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("draw.odds", {"draw": draw}, false, options)


## Pays a draw's cost, and gets a random prize. It gives `conflict` if the caller has room for none
## of the prizes.
func draw_pull(draw: String) -> LobbydResult:
	return await _request("draw.pull", {"draw": draw}, true)


## Lists the caller's last 5,000 pulls of a draw, newest first.
## Options: `cursor`, `limit`.
func draw_history(draw: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("draw.history", {"draw": draw}, false, options)


## Redeems a code. It gives `not_found` for one that is wrong or has expired, and `conflict` for one
## that is used.
func code_redeem(code: String) -> LobbydResult:
	return await _request("code.redeem", {"code": code}, true)


## Lists the caller's mail, newest first.
## Options: `cursor`, `limit`.
func mail_list(options: Dictionary = {}) -> LobbydResult:
	return await _request("mail.list", {}, false, options)


## Claims a mail's reward, or marks a mail without one as read. The mail stays in the list for 30
## more days.
func mail_claim(mail: String) -> LobbydResult:
	return await _request("mail.claim", {"mail": mail}, true)


## Lists the open offers from and to the caller, newest first.
## Options: `closed`, `cursor`, `limit`.
func trade_list(options: Dictionary = {}) -> LobbydResult:
	return await _request("trade.list", {}, false, options)


## Offers another player a trade. Nothing moves until they accept it, and the offer cannot be
## changed.
## Options: `give`, `take`.
func trade_offer(user: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("trade.offer", {"user": user}, true, options)


## Accepts an offer to the caller. Both sides move, or neither does.
func trade_accept(trade: String) -> LobbydResult:
	return await _request("trade.accept", {"trade": trade}, true)


## Cancels an offer from the caller, or declines one to them.
func trade_cancel(trade: String) -> LobbydResult:
	return await _request("trade.cancel", {"trade": trade}, true)


## Creates a guild, with the caller as its leader. It gives `conflict` for a name that is taken.
## Options: `tag`, `notice`, `meta`, `join`.
func guild_create(name: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("guild.create", {"name": name}, true, options)


## Reads the caller's guild, or any other by its id.
## Options: `guild`.
func guild_get(options: Dictionary = {}) -> LobbydResult:
	return await _request("guild.get", {}, false, options)


## Finds guilds by name or tag, or lists them all.
## Options: `name`, `cursor`, `limit`.
func guild_search(options: Dictionary = {}) -> LobbydResult:
	return await _request("guild.search", {}, false, options)


## Joins a guild that is open or has invited the caller, and applies to one that takes applications.
func guild_join(guild: String) -> LobbydResult:
	return await _request("guild.join", {"guild": guild}, true)


## Withdraws the caller's application to a guild, or turns down its invitation.
func guild_withdraw(guild: String) -> LobbydResult:
	return await _request("guild.withdraw", {"guild": guild}, true)


## Lists the open applications and invitations: the guild's for an officer, and their own for a
## player in no guild.
## Options: `cursor`, `limit`.
func guild_requests(options: Dictionary = {}) -> LobbydResult:
	return await _request("guild.requests", {}, false, options)


## Makes an applicant a member. For officers.
func guild_accept(user: String) -> LobbydResult:
	return await _request("guild.accept", {"user": user}, true)


## Turns down an application, or withdraws an invitation. For officers.
func guild_decline(user: String) -> LobbydResult:
	return await _request("guild.decline", {"user": user}, true)


## Lets a user join the caller's guild, and puts an invitation in their inbox. For officers.
func guild_invite(user: String) -> LobbydResult:
	return await _request("guild.invite", {"user": user}, true)


## Lists the members of the caller's guild.
## Options: `cursor`, `limit`.
func guild_members(options: Dictionary = {}) -> LobbydResult:
	return await _request("guild.members", {}, false, options)


## Subscribes to the caller's guild and its members, which arrive as `guild.snapshot` and
## `guild.delta`. The watch follows the caller from one guild to the next.
func guild_watch() -> LobbydResult:
	return await _request("guild.watch", {}, false)


## Unsubscribes from the caller's guild.
func guild_unwatch() -> LobbydResult:
	return await _request("guild.unwatch", {}, false)


## Changes the caller's guild. An officer may change the notice, and the leader everything.
## Options: `name`, `tag`, `notice`, `meta`, `join`.
func guild_edit(options: Dictionary = {}) -> LobbydResult:
	return await _request("guild.edit", {}, true, options)


## Gives a member a role. For the leader.
func guild_set_role(user: String, role: Variant) -> LobbydResult:
	return await _request("guild.set_role", {"user": user, "role": role}, true)


## Removes a member whose role is below the caller's. For a day, only an invitation lets them back.
func guild_kick(user: String) -> LobbydResult:
	return await _request("guild.kick", {"user": user}, true)


## Leaves the caller's guild. A leader's role goes to another member, and a guild without members
## ends.
func guild_leave() -> LobbydResult:
	return await _request("guild.leave", {}, true)


## Ends the caller's guild. For the leader.
func guild_disband() -> LobbydResult:
	return await _request("guild.disband", {}, true)


## Reads who did what in the caller's guild, newest first.
## Options: `cursor`, `limit`.
func guild_log(options: Dictionary = {}) -> LobbydResult:
	return await _request("guild.log", {}, false, options)


## Deletes the message that has the cursor `target` in `channel`. Every `mod.*` op is for moderators
## only, except that a guild's officers may delete, mute and unmute in its channel.
## Options: `reason`.
func mod_delete(channel: String, target: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("mod.delete", {"channel": channel, "target": target}, true, options)


## Mutes a user in one channel, or without `channel` in every channel.
## Options: `channel`, `duration_ms`, `reason`, `keep_longer`.
func mod_mute(user: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("mod.mute", {"user": user}, true, options)


## Lifts a user's mute in `channel`. Without `channel`, it lifts the mute that covers every channel.
## Options: `channel`.
func mod_unmute(user: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("mod.unmute", {"user": user}, true, options)


## Bans a user: closes their sockets, and refuses their logins.
## Options: `duration_ms`, `reason`, `address`, `keep_longer`.
func mod_ban(user: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("mod.ban", {"user": user}, true, options)


## Lifts a user's ban.
func mod_unban(user: String) -> LobbydResult:
	return await _request("mod.unban", {"user": user}, true)


## Sets a channel's slow mode: the least time between one user's messages. An `interval_ms` of 0
## ends it.
## Options: `duration_ms`.
func mod_slow(channel: String, interval_ms: int, options: Dictionary = {}) -> LobbydResult:
	return await _request(
		"mod.slow", {"channel": channel, "interval_ms": interval_ms}, true, options
	)


## Closes a player's report.
## Options: `reason`.
func mod_resolve(report: String, options: Dictionary = {}) -> LobbydResult:
	return await _request("mod.resolve", {"report": report}, true, options)


## Lists the mutes in force, in order of user id.
## Options: `cursor`, `limit`.
func mod_mutes(options: Dictionary = {}) -> LobbydResult:
	return await _request("mod.mutes", {}, false, options)


## Lists the bans in force, in order of user id.
## Options: `cursor`, `limit`.
func mod_bans(options: Dictionary = {}) -> LobbydResult:
	return await _request("mod.bans", {}, false, options)


## Reads a user's current ban and mutes, and whether lobbyd knows the user.
func mod_sanctions(user: String) -> LobbydResult:
	return await _request("mod.sanctions", {"user": user}, false)


## Lists the open reports, oldest first. With `user`, it lists only those about that user.
## Options: `user`, `cursor`, `limit`.
func mod_reports(options: Dictionary = {}) -> LobbydResult:
	return await _request("mod.reports", {}, false, options)


## Reads the log of moderators' actions, newest first.
## Options: `cursor`, `limit`.
func mod_log(options: Dictionary = {}) -> LobbydResult:
	return await _request("mod.log", {}, false, options)
