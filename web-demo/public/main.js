// client/ speaks the protocol and holds the state; views/ draws it. This file joins the two.
import { Client } from "./client/client.js";
import { mountBlocks } from "./views/blocks.js";
import { mountChatLog } from "./views/chat-log.js";
import { mountChatMembers } from "./views/chat-members.js";
import { mountChatTabs } from "./views/chat-tabs.js";
import { mountComposer } from "./views/composer.js";
import { find, ignoreEnterWhileComposing } from "./views/dom.js";
import { mountFriends } from "./views/friends.js";
import { mountInbox } from "./views/inbox.js";
import { mountLobby } from "./views/lobby.js";
import { mountLogin } from "./views/login.js";
import { mountMatch } from "./views/match.js";
import { mountMembers } from "./views/members.js";
import { mountModerationLog } from "./views/moderation-log.js";
import { mountNavigation } from "./views/navigation.js";
import { mountOwnStatus } from "./views/own-status.js";
import { mountPeople } from "./views/people.js";
import { mountPlayerCard } from "./views/player-card.js";
import { mountReports } from "./views/reports.js";
import { mountRoomForm } from "./views/room-form.js";
import { mountRoom } from "./views/room.js";
import { mountSanctions } from "./views/sanctions.js";
import { mountTrending } from "./views/trending.js";
import { mountWaysIn } from "./views/ways-in.js";
import { mountWhispers } from "./views/whispers.js";

const url = new URL("ws", location.href).href.replace(/^http/, "ws");
const client = new Client(url, find("bucket", HTMLSelectElement).value);
const { connection, list, presence, seat } = client;

ignoreEnterWhileComposing();
mountNavigation(client);
mountPlayerCard(client);

mountLobby(list, seat, presence);
mountWaysIn(list, seat);
mountRoomForm(list, seat);
mountRoom(seat);
mountMembers(seat);
mountMatch(seat);

mountChatTabs(client);
mountChatLog(client);
mountChatMembers(client);
mountComposer(client);
mountTrending(client);

mountFriends(client);
mountWhispers(client);
mountInbox(client);
mountBlocks(client);
mountOwnStatus(client);
mountPeople(presence);

mountReports(client);
mountSanctions(client);
mountModerationLog(client);

mountLogin(connection, seat);
