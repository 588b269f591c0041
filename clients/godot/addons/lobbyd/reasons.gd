# Generated from clients/schema.json by `node clients/generate`. Do not edit.
class_name LobbydReasons
extends RefCounted
## The server's values of [member LobbydError.reason].

## The token, or the `hello` as a whole, is not valid.
const INVALID_CREDENTIALS := "invalid_credentials"
## The token has expired, or the session is unknown.
const CREDENTIALS_EXPIRED := "credentials_expired"
## The API key or the operator lacks the scope that the message names.
const MISSING_SCOPE := "missing_scope"
## The backend has revoked the user's tokens and sessions.
const REVOKED := "revoked"
## The server does not allow guests.
const NO_GUESTS := "no_guests"
## The user is banned; see `sanction`.
const BANNED := "banned"
## A guest's ban covers the caller's address; see `sanction`.
const ADDRESS_BANNED := "address_banned"
## The op came before `hello`.
const NOT_LOGGED_IN := "not_logged_in"
## The connection has already sent `hello`.
const ALREADY_LOGGED_IN := "already_logged_in"
## Only a guest can link an account.
const NOT_A_GUEST := "not_a_guest"
## Both the guest and the account have progress. Ask the player whose to keep, and send `keep`.
const BOTH_HAVE_PROGRESS := "both_have_progress"
## The guest has linked an account, and their id is out of use.
const GUEST_LINKED := "guest_linked"
## Too many guests have linked this account.
const TOO_MANY_LINKS := "too_many_links"
## A `field` is missing or malformed.
const INVALID_FIELD := "invalid_field"
## The `field` is empty or blank.
const EMPTY_FIELD := "empty_field"
## The `field` is too long.
const TOO_LONG := "too_long"
## The `field` has a word that the game does not allow.
const FILTERED_WORD := "filtered_word"
## The op needs a user other than the caller.
const YOURSELF := "yourself"
## The server's settings leave this feature off.
const FEATURE_OFF := "feature_off"
## The connection sends requests too fast, or the user asks for past matches, rewards or guilds too
## fast.
const TOO_MANY_REQUESTS := "too_many_requests"
## The user has too many connections.
const TOO_MANY_CONNECTIONS := "too_many_connections"
## Too many guests were made at this address.
const TOO_MANY_GUESTS := "too_many_guests"
## The connection follows too many channels, buckets, boards or users.
const TOO_MANY_WATCHES := "too_many_watches"
## The request names more users than one reply can hold.
const TOO_MANY_USERS := "too_many_users"
## The user's searches have looked through too many rooms, or for too many users, or came too fast.
const TOO_MANY_SEARCHES := "too_many_searches"
## Too many codes or passwords were wrong.
const TOO_MANY_GUESSES := "too_many_guesses"
## The user has made too many rooms, parties or entries in a queue.
const TOO_MANY_ROOMS := "too_many_rooms"
## The user has started too many matches.
const TOO_MANY_STARTS := "too_many_starts"
## The user sends too many messages or bytes through the relay.
const TOO_MANY_MOVES := "too_many_moves"
## The user has started too many new channels.
const TOO_MANY_CHANNELS := "too_many_channels"
## The user has sent too many friend requests and invitations.
const TOO_MANY_APPROACHES := "too_many_approaches"
## The user has filed too many reports.
const TOO_MANY_REPORTS := "too_many_reports"
## Too many profiles had to be fetched for the user.
const TOO_MANY_PROFILES := "too_many_profiles"
## The user has written or read too many saves in the last minute.
const TOO_MANY_SAVE_REQUESTS := "too_many_save_requests"
## The user has written or read shared state too fast.
const TOO_MANY_SHARED_REQUESTS := "too_many_shared_requests"
## The user has submitted too many scores in the last minute.
const TOO_MANY_SCORES := "too_many_scores"
## The user or the channel has had too many signals.
const TOO_MANY_SIGNALS := "too_many_signals"
## The chat's rate limit or the channel's slow mode holds the message back.
const SENDING_TOO_FAST := "sending_too_fast"
## The user has stored too much in the last hour.
const STORAGE_SPENT := "storage_spent"
## The user is muted; see `sanction`.
const MUTED := "muted"
## There is no such channel.
const NO_SUCH_CHANNEL := "no_such_channel"
## The user is not a member of the channel.
const NOT_IN_CHANNEL := "not_in_channel"
## Only the backend writes to the channel.
const READ_ONLY_CHANNEL := "read_only_channel"
## The channel has no such message.
const NO_SUCH_MESSAGE := "no_such_message"
## The game's chat hook refused the message. The error's `message` is the hook's.
const MESSAGE_REFUSED := "message_refused"
## The game's chat hook did not answer.
const MESSAGE_UNCHECKED := "message_unchecked"
## The other user's privacy settings or blocks do not allow this. The caller is not told which.
const UNWELCOME := "unwelcome"
## The caller blocks the other user.
const BLOCKED_BY_YOU := "blocked_by_you"
## The caller blocks too many users.
const BLOCK_LIST_FULL := "block_list_full"
## The caller's friend list is full.
const FRIEND_LIST_FULL := "friend_list_full"
## The other user's friend list is full.
const THEIR_FRIEND_LIST_FULL := "their_friend_list_full"
## The caller has too many pending friend requests.
const FRIEND_REQUESTS_FULL := "friend_requests_full"
## The other user has too many pending friend requests.
const THEIR_FRIEND_REQUESTS_FULL := "their_friend_requests_full"
## The other user has no pending request to the caller.
const NO_SUCH_FRIEND_REQUEST := "no_such_friend_request"
## The other user has too many unread items.
const THEIR_INBOX_FULL := "their_inbox_full"
## The inbox has no such item.
const NO_SUCH_ITEM := "no_such_item"
## Too many invitations to the room or party are open.
const TOO_MANY_INVITATIONS := "too_many_invitations"
## The game has no such bucket.
const NO_SUCH_BUCKET := "no_such_bucket"
## The bucket's rule keeps guests out.
const ACCOUNTS_ONLY := "accounts_only"
## The bucket's rule asks for a group that the user is not in.
const GROUPS_ONLY := "groups_only"
## The user's rating is outside the range that the bucket allows.
const RATING_OUT_OF_RANGE := "rating_out_of_range"
## Only the backend or a queue may do this.
const BACKEND_ONLY := "backend_only"
## The room has ended, or is not open to the caller.
const NO_SUCH_ROOM := "no_such_room"
## A quick join found no room with seats.
const NO_ROOM_FITS := "no_room_fits"
## The room has a password, and none was given.
const PASSWORD_NEEDED := "password_needed"
## The password is wrong.
const WRONG_PASSWORD := "wrong_password"
## The caller was kicked from the room, or lately from the guild.
const KICKED := "kicked"
## The room is locked.
const ROOM_LOCKED := "room_locked"
## The room's match is starting or in play.
const IN_MATCH := "in_match"
## Every seat is taken or held.
const ROOM_FULL := "room_full"
## The room has no seats for spectators.
const NO_SPECTATORS := "no_spectators"
## The room, or each of its teams, has too few seats for the party.
const NO_SEATS_FOR_PARTY := "no_seats_for_party"
## The team has no free seat.
const TEAM_FULL := "team_full"
## The room has no such team.
const NO_SUCH_TEAM := "no_such_team"
## The request is a repeat of one that succeeded, but the caller has since lost that seat.
const SEAT_ENDED := "seat_ended"
## The caller must leave their room first.
const IN_ROOM := "in_room"
## The caller must leave their party first.
const IN_PARTY := "in_party"
## The caller must leave their queue first.
const IN_QUEUE := "in_queue"
## The caller is not in that room, or in any.
const NOT_IN_ROOM := "not_in_room"
## A spectator may not do this.
const SPECTATING := "spectating"
## The caller is not in that party, or in any.
const NOT_IN_PARTY := "not_in_party"
## The caller is not in that queue.
const NOT_IN_QUEUE := "not_in_queue"
## Only the room's host may do this.
const NOT_HOST := "not_host"
## Only the party's leader may do this.
const NOT_LEADER := "not_leader"
## Only the member may set their `ready` and `data`.
const OWN_SEAT_ONLY := "own_seat_only"
## The room belongs to a game server.
const SERVER_ROOM := "server_room"
## The room is not at `if_version`.
const ROOM_CHANGED := "room_changed"
## The teams' sizes must add up to the capacity.
const TEAMS_MISMATCH := "teams_mismatch"
## The room has more members than the new capacity, or more spectators than the new seats for them.
const CAPACITY_BELOW_MEMBERS := "capacity_below_members"
## `min_players` must not exceed the capacity.
const CAPACITY_BELOW_MIN_PLAYERS := "capacity_below_min_players"
## The limit of 100, the bucket's rule, or the size of the members' data does not allow so many
## seats.
const CAPACITY_TOO_LARGE := "capacity_too_large"
## The room has fewer than `min_players`.
const TOO_FEW_PLAYERS := "too_few_players"
## The room is not playing a match that a player hosts.
const NOT_PLAYER_HOSTED := "not_player_hosted"
## The other user is not in the room or party.
const USER_NOT_MEMBER := "user_not_member"
## The other user is in the room or party already.
const USER_ALREADY_MEMBER := "user_already_member"
## The member `user` is not connected.
const USER_NOT_CONNECTED := "user_not_connected"
## The member `user` is not ready.
const USER_NOT_READY := "user_not_ready"
## The party's member `user` is in a room.
const USER_IN_ROOM := "user_in_room"
## The party's member `user` is in a queue.
const USER_IN_QUEUE := "user_in_queue"
## The invited user, or the party's member `user`, was kicked from the room.
const USER_KICKED := "user_kicked"
## The bucket's rule keeps out the invited user, or the party's member `user`.
const USER_BARRED := "user_barred"
## The party has ended, or is not open to the caller.
const NO_SUCH_PARTY := "no_such_party"
## The party is full.
const PARTY_FULL := "party_full"
## Only the leader chooses the party's room or queue. A member can go alone with `solo`.
const LEADER_CHOOSES := "leader_chooses"
## The party is larger than the queue's teams, or the queue is a rated free-for-all.
const PARTY_TOO_LARGE := "party_too_large"
## The game has no such queue.
const NO_SUCH_QUEUE := "no_such_queue"
## The queue is full.
const QUEUE_FULL := "queue_full"
## No match is waiting for the caller to accept it.
const NO_OFFER := "no_offer"
## The caller, or the party's member `user`, declined or left a match, and must wait for
## `retry_after_ms`.
const PENALIZED := "penalized"
## One team has no seats for the roles that the party's members will play.
const ROLES_DO_NOT_FIT := "roles_do_not_fit"
## There is no region in which the player, and all of their party, can play.
const NO_COMMON_REGION := "no_common_region"
## The game has no such rating.
const NO_SUCH_RATING := "no_such_rating"
## No queue takes its game servers from such a pool.
const NO_SUCH_POOL := "no_such_pool"
## No game server has that id.
const NO_SUCH_SERVER := "no_such_server"
## As many game servers are registered as lobbyd allows.
const TOO_MANY_SERVERS := "too_many_servers"
## The game server has a match in play.
const SERVER_BUSY := "server_busy"
## The room is not in that match, or the match is not on record.
const NO_SUCH_MATCH := "no_such_match"
## The match was called off before it had a game server.
const MATCH_CALLED_OFF := "match_called_off"
## The match has its result already.
const MATCH_FINISHED := "match_finished"
## An entry of the proposed match no longer waits.
const ENTRY_GONE := "entry_gone"
## The proposed match breaks a rule of its queue.
const INVALID_MATCH := "invalid_match"
## The queue has lobbyd's own matcher.
const NOT_EXTERNAL := "not_external"
## No queue made the room's match.
const NOT_QUEUE_MATCH := "not_queue_match"
## The game has no such board.
const NO_SUCH_BOARD := "no_such_board"
## The board follows a rating, and takes no other scores.
const FOLLOWS_RATING := "follows_rating"
## The board keeps no such period.
const NO_SUCH_PERIOD := "no_such_period"
## The pattern has as many boards as players may make, or the player is on as many as one may be.
const TOO_MANY_BOARDS := "too_many_boards"
## The user's sum on the board would be too large.
const SUM_TOO_LARGE := "sum_too_large"
## A key of the shared state does not have the value in `expect`.
const SHARED_CHANGED := "shared_changed"
## The room's shared state would have too many keys or bytes.
const SHARED_FULL := "shared_full"
## The save is not at `if_version`.
const SAVE_CHANGED := "save_changed"
## The user's saves would have too many keys or bytes.
const SAVES_FULL := "saves_full"
## The game has no such item.
const UNKNOWN_ITEM := "unknown_item"
## The user has too little of an item.
const NOT_ENOUGH_ITEMS := "not_enough_items"
## The user would have more of an item than its `max`. What was refused can be claimed once there is
## room.
const INVENTORY_FULL := "inventory_full"
## The game has no such check-in.
const NO_SUCH_CHECKIN := "no_such_checkin"
## The game has no such quest.
const NO_SUCH_QUEST := "no_such_quest"
## The shop has no such offer.
const NO_SUCH_SHOP_OFFER := "no_such_shop_offer"
## The settings have no such entry, or no live change to it.
const NO_SUCH_SETTING := "no_such_setting"
## A live change would make the settings invalid. The message names the setting.
const INVALID_SETTING := "invalid_setting"
## The game has no such draw.
const NO_SUCH_DRAW := "no_such_draw"
## The user has claimed this already.
const ALREADY_CLAIMED := "already_claimed"
## The quest has not reached its `count`.
const QUEST_INCOMPLETE := "quest_incomplete"
## The user may not buy so many more of the offer.
const PURCHASE_LIMIT := "purchase_limit"
## The offer has too little stock left.
const SOLD_OUT := "sold_out"
## The offer costs more than the request's `max_cost`.
const PRICE_RAISED := "price_raised"
## There is no such code or batch of codes.
const NO_SUCH_CODE := "no_such_code"
## The code has expired or been withdrawn.
const CODE_EXPIRED := "code_expired"
## Somebody has redeemed this code, which is for one use.
const CODE_USED := "code_used"
## The shared code has reached its `max_uses`.
const CODE_USED_UP := "code_used_up"
## Another shared code that is in force reads the same.
const CODE_TAKEN := "code_taken"
## The user has no such mail, or it has expired.
const NO_SUCH_MAIL := "no_such_mail"
## The caller has no such trade, or is not the one who may accept it.
const NO_SUCH_TRADE := "no_such_trade"
## An item of the trade is not `tradable`.
const NOT_TRADABLE := "not_tradable"
## The trade has been accepted or cancelled, or has expired.
const TRADE_CLOSED := "trade_closed"
## The other user no longer has what they offered, or has no room for what they asked for.
const TRADE_UNMET := "trade_unmet"
## The caller has too many open offers.
const TOO_MANY_TRADES := "too_many_trades"
## There is no such guild.
const NO_SUCH_GUILD := "no_such_guild"
## Another guild has this name, or one that looks like it.
const GUILD_NAME_TAKEN := "guild_name_taken"
## The caller is in a guild already.
const IN_GUILD := "in_guild"
## The other user is in a guild already.
const USER_IN_GUILD := "user_in_guild"
## The caller is in no guild, or not in the one that the room is for.
const NOT_IN_GUILD := "not_in_guild"
## The other user, or the party's member `user`, is not in the guild.
const USER_NOT_IN_GUILD := "user_not_in_guild"
## The guild has `guilds.max_members` members.
const GUILD_FULL := "guild_full"
## The guild takes only those whom it has invited.
const NOT_INVITED := "not_invited"
## The caller's role in the guild does not allow this.
const GUILD_ROLE_TOO_LOW := "guild_role_too_low"
## The leader keeps their role until another member gets it.
const GUILD_NEEDS_LEADER := "guild_needs_leader"
## There is no such application or invitation, or it has expired.
const NO_SUCH_GUILD_REQUEST := "no_such_guild_request"
## The caller or the guild has too many open applications or invitations.
const TOO_MANY_GUILD_REQUESTS := "too_many_guild_requests"
## The message is the backend's, and cannot be reported.
const GAME_MESSAGE := "game_message"
## Too many reports await a moderator.
const REPORTS_FULL := "reports_full"
## Only a moderator may do this.
const NOT_MODERATOR := "not_moderator"
## The report is not open.
const NO_SUCH_REPORT := "no_such_report"
## The user is muted in too many single channels.
const TOO_MANY_MUTES := "too_many_mutes"
## With `keep_longer`, the mute or ban in force ends later than the new one would.
const WOULD_SHORTEN := "would_shorten"
## The ban cannot cover an address: the user is not a guest, or their address is not known.
const NO_ADDRESS := "no_address"
## The search starts at the caller's location, and they have not set one.
const NO_LOCATION := "no_location"
## The user has set their location too often in the last minute.
const TOO_MANY_LOCATIONS := "too_many_locations"
## No place has that id.
const NO_SUCH_PLACE := "no_such_place"
## The backend has as many places as the settings allow.
const TOO_MANY_PLACES := "too_many_places"
## The API has no such route, or the route has no such method.
const NO_SUCH_ROUTE := "no_such_route"
## The first request with this `Idempotency-Key` is still in progress.
const REQUEST_IN_PROGRESS := "request_in_progress"
## The `Idempotency-Key` was used for another request.
const KEY_REUSED := "key_reused"
## The user was erased after the request first arrived.
const USER_ERASED := "user_erased"
## The backend decides too many groups for the user.
const TOO_MANY_GROUPS := "too_many_groups"
## The room is a player's, and not a game server's.
const NOT_SERVER_ROOM := "not_server_room"
## The backend has no profile of the user.
const NO_SUCH_PROFILE := "no_such_profile"
## A field of the card would leave its range.
const OUT_OF_RANGE := "out_of_range"
## No job that is waiting has that id.
const NO_SUCH_JOB := "no_such_job"
## Too many jobs are waiting, in all or for the user.
const TOO_MANY_JOBS := "too_many_jobs"
## No failed event of the webhook has that id.
const NO_SUCH_EVENT := "no_such_event"
## Too many events have been named in today's activity.
const TOO_MANY_EVENTS := "too_many_events"
