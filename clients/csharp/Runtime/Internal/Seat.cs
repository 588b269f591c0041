#nullable enable
using System;
using Newtonsoft.Json.Linq;

namespace Lobbyd.Internal
{
    /// <summary>The player's room and ticket, from hello, events and replies.</summary>
    internal sealed class Seat
    {
        private Ticket? ticket;
        private string? announcedMatch;

        public event Action<Room?>? Changed;

        public event Action<Ticket>? MatchStarted;

        public Room? Room { get; private set; }

        public Ticket? Ticket => Room?.Match != null && Room.Match == ticket?.Match ? ticket : null;

        public void Replace(Room? room, Ticket? newTicket)
        {
            ticket = newTicket;
            if (room != null || Room != null) Set(room);
            if (newTicket != null) Keep(newTicket);
        }

        public void Show(Room room)
        {
            if (room.Id != Room?.Id || room.Version > Room.Version) Set(room);
        }

        public void Keep(Ticket newTicket)
        {
            ticket = newTicket;
            if (newTicket.Match == announcedMatch) return;
            announcedMatch = newTicket.Match;
            MatchStarted?.Invoke(newTicket);
        }

        public void Leave(string? room)
        {
            if (Room != null && Room.Id == room) Replace(null, null);
        }

        /// <summary>A reply may come before its event, and the game expects to see its change after the await.</summary>
        public void Receive(Request request, JObject reply)
        {
            // It takes the player out of a finished match's room. A repeat has no entry if it has been matched since.
            if (request.Op == "queue.join" && reply["entry"] is JObject) Leave(Room?.Id);
            if (!request.Op.StartsWith("room.", StringComparison.Ordinal)) return;
            // After a repeat, the seat may be a later one.
            if (request is { Op: "room.leave", TimesSent: 1 }) Leave(Room?.Id);
            if (reply["ticket"] is JObject fresh) Keep(new Ticket(fresh));
            if (reply["room"] is not JObject room) return;
            var takesSeat = request.Op is "room.create" or "room.join" or "room.quick_join";
            if (takesSeat || (string?)room["id"] == Room?.Id) Show(new Room(room));
        }

        private void Set(Room? room)
        {
            // A player who comes back to the match needs a ticket again.
            if (Room != null && room?.Id != Room.Id && Room.Match == announcedMatch) announcedMatch = null;
            Room = room;
            Changed?.Invoke(room);
        }
    }
}
