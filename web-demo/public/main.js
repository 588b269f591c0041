// lobbyd.js, the TypeScript library, speaks the protocol and keeps what the server sends. state/
// adds what is this page's own, and views/ draws both.
import { LobbydError } from "./lobbyd.js";
import { keepFocus } from "./shared/focus.js";
import { guardPresses } from "./shared/presses.js";
import { Lobby } from "./state/lobby.js";
import { ignoreRefusal } from "./state/refusals.js";
import { Wire } from "./state/wire.js";
import { mountAccept } from "./views/accept.js";
import { mountAnnouncements } from "./views/announcements.js";
import { mountBlocks } from "./views/blocks.js";
import { mountBoard } from "./views/board.js";
import { mountChatLog } from "./views/chat-log.js";
import { mountChatMembers } from "./views/chat-members.js";
import { mountChatPreview } from "./views/chat-preview.js";
import { mountChatTabs } from "./views/chat-tabs.js";
import { mountCheckins } from "./views/checkins.js";
import { mountComposer } from "./views/composer.js";
import { ignoreEnterWhileComposing } from "./views/dom.js";
import { mountDraws } from "./views/draws.js";
import { mountField } from "./views/field.js";
import { mountFriends } from "./views/friends.js";
import { mountGuildDetails } from "./views/guild-details.js";
import { mountGuildRoster } from "./views/guild-roster.js";
import { mountGuildSearch } from "./views/guild-search.js";
import { mountGuild } from "./views/guild.js";
import { mountInbox } from "./views/inbox.js";
import { followInvitationLinks } from "./views/invitation-link.js";
import { mountInvite } from "./views/invite.js";
import { mountKeepProgress } from "./views/keep-progress.js";
import { mountLogin } from "./views/login.js";
import { mountMail } from "./views/mail.js";
import { mountMatch } from "./views/match.js";
import { mountModerationLog } from "./views/moderation-log.js";
import { mountNavigation } from "./views/navigation.js";
import { mountNearbyMap } from "./views/nearby-map.js";
import { mountNearby } from "./views/nearby.js";
import { mountNotices } from "./views/notices.js";
import { nextAction } from "./views/next-action.js";
import { mountOutage } from "./views/outage.js";
import { mountOwnMutes } from "./views/own-mutes.js";
import { mountOwnStatus } from "./views/own-status.js";
import { mountPartyAccess } from "./views/party-access.js";
import { mountParty } from "./views/party.js";
import { mountPastMatches } from "./views/past-matches.js";
import { mountPeople } from "./views/people.js";
import { mountPlayerCard } from "./views/player-card.js";
import { mountQuests } from "./views/quests.js";
import { mountQueues } from "./views/queues.js";
import { mountRedeem } from "./views/redeem.js";
import { mountReports } from "./views/reports.js";
import { mountResult } from "./views/result.js";
import { mountRewards } from "./views/rewards.js";
import { mountRoomFilters } from "./views/room-filters.js";
import { mountRoomForm } from "./views/room-form.js";
import { mountRoomList } from "./views/room-list.js";
import { mountRoom } from "./views/room.js";
import { mountRoundResult } from "./views/round-result.js";
import { mountRound } from "./views/round.js";
import { mountSanctions } from "./views/sanctions.js";
import { mountShop } from "./views/shop.js";
import { mountSpectators } from "./views/spectators.js";
import { mountSteering } from "./views/steering.js";
import { mountTeams } from "./views/teams.js";
import { mountTrades } from "./views/trades.js";
import { mountTrending } from "./views/trending.js";
import { mountWaysIn } from "./views/ways-in.js";
import { mountWelcome } from "./views/welcome.js";
import { mountWhispers } from "./views/whispers.js";
import { mountFrames, mountWireControls } from "./views/wire.js";

const VIEWS = [
  mountNavigation,
  mountOutage,
  mountNotices,
  mountAnnouncements,
  mountPlayerCard,
  mountKeepProgress,
  mountWireControls,

  mountWelcome,
  mountRoomFilters,
  mountRoomList,
  mountWaysIn,
  mountRoomForm,
  mountRoom,
  mountTeams,
  mountSpectators,
  mountMatch,
  mountInvite,
  followInvitationLinks,

  mountRound,
  mountField,
  mountSteering,
  mountRoundResult,

  mountParty,
  mountPartyAccess,
  mountQueues,
  mountAccept,
  mountResult,
  mountBoard,
  mountPastMatches,

  mountRewards,
  mountCheckins,
  mountQuests,
  mountDraws,
  mountShop,
  mountRedeem,
  mountMail,
  mountTrades,

  mountChatTabs,
  mountChatLog,
  mountChatPreview,
  mountChatMembers,
  mountComposer,
  mountOwnMutes,
  mountTrending,

  mountFriends,
  mountWhispers,
  mountInbox,
  mountBlocks,
  mountOwnStatus,
  mountPeople,

  mountGuild,
  mountGuildSearch,
  mountGuildRoster,
  mountGuildDetails,

  mountNearby,
  mountNearbyMap,

  mountReports,
  mountSanctions,
  mountModerationLog,
];

guardPresses();
keepFocus(nextAction);
ignoreEnterWhileComposing();

mountLogin(new URL("ws", location.href).href.replace(/^http/, "ws"), (client) => {
  const wire = new Wire(client);
  client.on("error", (error) =>
    error instanceof LobbydError ? console.warn(error) : reportError(error),
  );
  mountFrames(client, wire);
  client.ready().then(() => {
    const lobby = new Lobby(client, wire);
    for (const mount of VIEWS) mount(lobby);
  }, ignoreRefusal);
});
