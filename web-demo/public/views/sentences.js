// What a player reads when a request is refused. An error's `message` is for developers, so the
// page words each `reason` itself, and each `code` for where the reason is absent or unknown.

/** @import { ErrorReason, LobbydError, LobbydErrorCode, OwnSanction } from "../lobbyd.js" */
import { channelTitle, duration, moment } from "./format.js";

/** @typedef {Pick<LobbydError, "field" | "user" | "sanction">} Details */

/** @type {Record<string, string | undefined>} The fields that a player fills in. */
const FIELDS = {
  address: "The address",
  capacity: "The number of seats",
  code: "The code",
  give: "The offer",
  min_players: "The number of players needed",
  name: "The name",
  notice: "The notice",
  password: "The password",
  reason: "The reason",
  spectators: "The number of spectators",
  tag: "The tag",
  text: "The text",
  user: "The player's id",
};

/** @param {Details} details */
function what({ field = "" }) {
  const name = field.slice(field.lastIndexOf(".") + 1);
  return (Object.hasOwn(FIELDS, name) && FIELDS[name]) || "What you entered";
}

/** @param {Details} details */
function who({ user }) {
  return user ? isolated(user.name) : "That player";
}

/** @param {string} text Somebody else's, which may run right to left. */
function isolated(text) {
  return `\u2068${text}\u2069`;
}

/** @param {OwnSanction | undefined} sanction */
function untilAndWhy(sanction) {
  if (!sanction) return ".";
  const until = sanction.until === null ? "a moderator lifts it" : moment(sanction.until);
  return ` until ${until}.${sanction.reason ? ` Reason: ${isolated(sanction.reason)}` : ""}`;
}

/** @param {OwnSanction | undefined} sanction */
export function describeMute(sanction) {
  const where = sanction?.channel ? ` in ${channelTitle(sanction.channel)}` : "";
  return `You are muted${where}${untilAndWhy(sanction)}`;
}

/** @type {Record<LobbydErrorCode, string>} */
export const BY_CODE = {
  bad_request: "The server could not use that.",
  unknown_op: "This server cannot do that.",
  unauthorized: "You are not signed in.",
  forbidden: "You may not do that.",
  not_found: "That is no longer there.",
  too_large: "That is too long.",
  rate_limited: "Too fast.",
  room_full: "That room is full.",
  room_locked: "That room is locked, or its match has begun.",
  wrong_password: "That password is wrong.",
  already_in_room: "Leave your room first.",
  team_full: "That team is full.",
  not_ready: "Not everybody is ready.",
  conflict: "Something changed meanwhile. Look again, and retry.",
  unavailable: "The server is busy. Try again in a moment.",
  internal: "Something went wrong on the server.",
  disconnected: "The server could not be reached.",
  closed: "You are no longer connected.",
  no_token: "Signing in took too long.",
};

/** @type {Record<ErrorReason, string | ((details: Details) => string)>} */
export const BY_REASON = {
  invalid_credentials: "That token is not valid for this server.",
  credentials_expired: "That sign-in has expired. Sign in again.",
  missing_scope: "That key may not do this.",
  revoked: "The game has signed you out. Sign in again.",
  no_guests: "This server takes no guests. Sign in with a token.",
  banned: ({ sanction }) => `You are banned${untilAndWhy(sanction)}`,
  address_banned: ({ sanction }) =>
    `A guest on your network was banned, so you cannot enter as a guest${untilAndWhy(sanction)}`,
  not_logged_in: "Sign in first.",
  already_logged_in: "You are signed in already.",
  not_a_guest: "Only a guest can bring their progress to an account.",
  both_have_progress: "That account has progress of its own. Choose which to keep.",
  guest_linked: "That guest has signed in to an account since.",
  too_many_links: "That account cannot take the progress of any more guests.",

  invalid_field: (details) => `${what(details)} is not valid.`,
  empty_field: (details) => `${what(details)} cannot be blank.`,
  too_long: (details) => `${what(details)} is too long.`,
  filtered_word: (details) => `${what(details)} has a word that this game does not allow.`,
  yourself: "Choose somebody other than yourself.",
  feature_off: "This game does not offer that.",

  too_many_requests: "Too fast.",
  too_many_connections: "You have the game open in too many places. Close one of them.",
  too_many_guests: "Too many new guests have come from your network.",
  too_many_watches: "You have too many channels and lists open. Close some first.",
  too_many_users: "That is too many players to show at once.",
  too_many_searches: "You are searching too fast.",
  too_many_guesses: "Too many codes or passwords were wrong.",
  too_many_rooms: "You have begun too many rooms, parties and searches.",
  too_many_starts: "You have started too many matches.",
  too_many_channels: "You have opened too many new channels and whispers.",
  too_many_approaches: "You have sent too many friend requests, invitations and offers.",
  too_many_reports: "You have sent too many reports.",
  too_many_profiles: "You have looked up too many players.",
  too_many_save_requests: "You are saving or loading too often.",
  too_many_signals: "This channel is too busy.",
  sending_too_fast: "Too fast.",
  storage_spent: "You have written too much in the last hour.",

  muted: ({ sanction }) => describeMute(sanction),
  no_such_channel: "There is no such channel.",
  not_in_channel: "You are not in that channel.",
  read_only_channel: "Only the game writes in this channel.",
  no_such_message: "That message is no longer kept.",
  message_refused: "The game does not allow that message.",
  message_unchecked: "Your message could not be checked. Try again in a moment.",

  unwelcome: "That player cannot be reached this way.",
  blocked_by_you: "You have blocked that player. Unblock them first.",
  block_list_full: "Your block list is full. Unblock somebody first.",
  friend_list_full: "Your friend list is full. Remove a friend first.",
  their_friend_list_full: "That player's friend list is full.",
  friend_requests_full: "Too many of your friend requests are unanswered. Withdraw one first.",
  their_friend_requests_full: "That player has too many friend requests waiting.",
  no_such_friend_request: "That friend request is no longer open.",
  their_inbox_full: "That player's inbox is full.",
  no_such_item: "That has already left your inbox.",
  too_many_invitations: "Too many invitations are still unanswered.",

  no_such_bucket: "This game has no such room list.",
  accounts_only: "That is for players with an account.",
  groups_only: "That is for the members of certain groups.",
  rating_out_of_range: "That is for players of another rating.",
  backend_only: "Only the game can do that here.",
  no_such_room: "That room has ended, or is not open to you.",
  no_room_fits: "No room that fits has a free seat.",
  password_needed: "That room needs a password.",
  wrong_password: "That password is wrong.",
  kicked: "You were removed from that room, party or guild, and cannot return to it.",
  room_locked: "That room is locked.",
  in_match: "That room's match has begun.",
  room_full: "That room is full.",
  no_seats_for_party: "That room has too few seats for your party to play together.",
  team_full: "That team is full.",
  no_such_team: "The room has no such team.",
  seat_ended: "You have left that room since.",
  in_room: "Leave your room first.",
  in_party: "Leave your party first.",
  in_queue: "Cancel your search for a match first.",
  not_in_room: "You are no longer in that room.",
  not_in_party: "You are no longer in that party.",
  not_in_queue: "That search has ended.",
  not_host: "Only the host can do that.",
  not_leader: "Only the party's leader can do that.",
  own_seat_only: "Only that player can change that.",
  server_room: "The game runs this room, so its host cannot do that.",
  room_changed: "The room changed meanwhile, so nothing was saved.",
  teams_mismatch: "The teams' sizes must add up to the number of seats.",
  capacity_below_members: "More players than that are in the room already.",
  capacity_below_min_players: "The room needs at least as many seats as players to start.",
  capacity_too_large: "This room cannot have so many seats.",
  too_few_players: "More players are needed to start.",
  not_player_hosted: "There is no match here for you to finish.",
  no_spectators: "That room cannot be watched.",
  spectating: "You are only watching.",
  too_many_moves: "You are moving too fast.",
  too_many_shared_requests: "You are changing the game too fast.",
  shared_changed: "Somebody else was quicker.",
  shared_full: "The room cannot hold any more.",
  too_many_scores: "You have sent too many scores. Try again in a minute.",
  sum_too_large: "Your total on that board cannot go any further.",

  user_not_member: "That player has left.",
  user_already_member: "That player is with you already.",
  user_not_connected: (details) => `${who(details)} is not connected.`,
  user_not_ready: (details) => `${who(details)} is not ready.`,
  user_in_room: (details) => `${who(details)} must leave their room first.`,
  user_in_queue: (details) => `${who(details)} must cancel their search first.`,
  user_kicked: (details) => `${who(details)} was removed from this room, and cannot return to it.`,
  user_barred: (details) => `${who(details)} may not play in rooms of this kind.`,

  no_such_party: "That party has ended, or its invitation has.",
  party_full: "That party is full.",
  leader_chooses: "Your party's leader chooses where it goes. Try again to go alone.",
  party_too_large: "Your party is too large for that queue.",
  no_such_queue: "That queue has closed.",
  queue_full: "That queue is full.",
  no_offer: "That match is no longer on offer.",
  penalized: (details) =>
    `${details.user ? who(details) : "You"} declined or left a match, and must sit out for a while.`,
  roles_do_not_fit: "Your party's roles do not fit one team. Somebody must play another role.",
  no_common_region: "There is no region in which you and your party can all play.",
  no_such_rating: "This game has no such rating.",
  no_such_match: "That match is over, or is not on record.",

  no_such_board: "This game has no such leaderboard.",
  no_such_period: "The leaderboard has no results for that time.",
  too_many_boards: "No more of these leaderboards can be started.",
  follows_rating: "That leaderboard follows a rating, and takes no scores.",

  save_changed: "Another device has changed this save.",
  saves_full: "You have no room for more saves.",

  unknown_item: "This game has no such item.",
  not_enough_items: "You do not have enough for that.",
  inventory_full: "You have no room for that. Use some up, and try again.",
  no_such_checkin: "This game has no such check-in.",
  no_such_quest: "That quest has ended.",
  no_such_shop_offer: "The shop no longer sells that.",
  no_such_draw: "That chest is no longer on offer.",
  already_claimed: "You have claimed that already.",
  quest_incomplete: "Finish the quest first.",
  purchase_limit: "You have bought as many of those as you may.",
  sold_out: "That is sold out.",
  price_raised: "The price has gone up. Look at it, and try again.",
  no_such_code: "There is no such code. Check it, and try again.",
  code_expired: "That code has expired.",
  code_used: "That code has been used.",
  code_used_up: "That code has been used as often as it can be.",
  no_such_mail: "That mail has expired.",
  no_such_trade: "That offer is not yours to answer.",
  not_tradable: "That item cannot be traded.",
  trade_closed: "That offer is no longer open.",
  trade_unmet: "That player no longer has what they offered, or has no room for your side.",
  too_many_trades: "Too many of your offers are unanswered. Withdraw one first.",

  no_such_guild: "That guild has been disbanded.",
  guild_name_taken: "Another guild has that name, or one that looks like it.",
  in_guild: "Leave your guild first.",
  user_in_guild: (details) => `${who(details)} is in a guild already.`,
  not_in_guild: "That is only for the guild's members.",
  user_not_in_guild: (details) => `${who(details)} is not in the guild.`,
  guild_full: "That guild is full.",
  not_invited: "That guild takes only those whom it invites.",
  guild_role_too_low: "Your role in the guild does not allow that.",
  guild_needs_leader: "Make another member the leader first.",
  no_such_guild_request: "That application or invitation is no longer open.",
  too_many_guild_requests: "Too many applications or invitations are still unanswered.",

  no_location: "Drop a pin first.",
  too_many_locations: "You are moving your pin too often.",

  game_message: "The game's own messages cannot be reported.",
  reports_full: "The moderators have too many reports waiting.",
  not_moderator: "Only a moderator can do that.",
  no_such_report: "That report has been resolved already.",
  too_many_mutes: "That player is muted in too many channels. Mute them everywhere instead.",
  would_shorten: "A longer one is in force. Choose a longer time, or tick the box to shorten it.",
  no_address: "This player's address cannot be banned. Ban them without it.",

  // Only a game's backend gets these.
  no_such_route: "This server cannot do that.",
  request_in_progress: "That is still being done.",
  key_reused: "That was already done in another way.",
  user_erased: "That player's account has been erased.",
  too_many_groups: "That player is in too many groups.",
  not_server_room: "That room does not belong to a game server.",
  no_such_profile: "That player has no profile.",
  out_of_range: "That number is too large or too small.",
  no_such_job: "That is no longer scheduled.",
  too_many_jobs: "Too much is scheduled already.",
  no_such_event: "That event is no longer kept.",
  too_many_events: "The game has too many kinds of events.",
  no_such_pool: "This game has no such pool of servers.",
  no_such_server: "That game server has gone.",
  too_many_servers: "This game has as many servers as it can take.",
  server_busy: "That game server has a match in play.",
  match_called_off: "That match was called off.",
  match_finished: "That match has its result already.",
  entry_gone: "Some of those players are no longer waiting.",
  invalid_match: "That match breaks the queue's rules.",
  not_external: "That queue makes its own matches.",
  not_queue_match: "No queue made that match.",
  code_taken: "Another code reads the same.",
  no_such_place: "That place is no longer on the map.",
  too_many_places: "The map has as many places as it can take.",
  no_such_setting: "The game has no such setting.",
  invalid_setting: "That setting is not valid.",
};

/** @param {LobbydError} error */
export function sentenceFor(error) {
  const { code, reason, sanction, retry_after_ms } = error;
  // A newer server may give a reason or a code that this page does not know.
  const words = (reason && BY_REASON[reason]) ?? BY_CODE[code] ?? BY_CODE.internal;
  const sentence = typeof words === "string" ? words : words(error);
  if (sanction || !retry_after_ms) return sentence;
  return `${sentence} Try again in ${duration(retry_after_ms)}.`;
}
