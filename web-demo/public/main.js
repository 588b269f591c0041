// client/ speaks the protocol and holds the state; views/ draws it. This file joins the two.
import { Chats } from "./client/chats.js";
import { Connection } from "./client/connection.js";
import { Presence } from "./client/presence.js";
import { RoomList } from "./client/room-list.js";
import { Seat } from "./client/seat.js";
import { mountChat } from "./views/chat.js";
import { find, ignoreEnterWhileComposing } from "./views/dom.js";
import { mountLobby } from "./views/lobby.js";
import { mountLogin } from "./views/login.js";
import { mountMatch } from "./views/match.js";
import { mountMembers } from "./views/members.js";
import { mountPeople } from "./views/people.js";
import { mountRoomForm } from "./views/room-form.js";
import { mountRoom } from "./views/room.js";
import { mountWaysIn } from "./views/ways-in.js";

const connection = new Connection(new URL("ws", location.href).href.replace(/^http/, "ws"));
const list = new RoomList(connection, find("bucket", HTMLSelectElement).value);
const presence = new Presence(connection);
const seat = new Seat(connection);
const chats = new Chats(connection, seat);

// The protocol has no list of everybody online, so watch whoever turns up.
connection.welcomed.listen(({ user }) => presence.meet(user));
connection.events.listen((event) => {
  if (event.ev === "chat.message" && event.from?.id) presence.meet(event.from);
});
list.changed.listen(() => list.rooms?.forEach(({ host }) => host && presence.meet({ id: host })));
seat.changed.listen(() => seat.room?.members.forEach((member) => presence.meet(member)));

ignoreEnterWhileComposing();
mountLobby(list, seat, presence);
mountWaysIn(list, seat);
mountRoomForm(list, seat);
mountRoom(seat);
mountMembers(seat);
mountMatch(seat);
mountChat(chats);
mountPeople(presence);
mountLogin(connection, seat);
