#nullable enable
using System;
using Newtonsoft.Json.Linq;

namespace Lobbyd.Internal
{
    /// <summary>Applies each event to the state that it concerns, and passes it on to the game.</summary>
    internal sealed class EventRouter
    {
        private readonly Results results = new();
        private readonly Subscriptions subscriptions;
        private readonly Seat seat;
        private readonly Matchmaking matchmaking;
        private readonly Relay relay;
        private readonly SharedState shared;
        private readonly LobbyEvents events;
        private readonly Dispatcher dispatcher;

        public EventRouter(
            Subscriptions subscriptions, Seat seat, Matchmaking matchmaking, Relay relay, SharedState shared, LobbyEvents events, Dispatcher dispatcher)
        {
            this.subscriptions = subscriptions;
            this.seat = seat;
            this.matchmaking = matchmaking;
            this.relay = relay;
            this.shared = shared;
            this.events = events;
            this.dispatcher = dispatcher;
        }

        public event Action<string?>? GuildUpdated;

        public void Route(JObject frame)
        {
            // Until its join is accepted, a channel's events belong to an earlier join that has been left.
            var channel = frame["channel"] is { Type: JTokenType.String } name ? subscriptions.Channel((string?)name) : null;
            if (channel?.Accepted == null) channel = null;
            if (channel?.Advance(frame, Route) == false || LobbyEvents.Read(frame) is not { } received) return;
            switch (received)
            {
                case ChatMessage message: channel?.Receive(message); break;
                case ChatGapEvent gap: channel?.Receive(gap); break;
                case ChatLeftEvent left: subscriptions.Receive(left); break;
                case LobbySnapshotEvent snapshot: LiveList(snapshot.Bucket)?.Receive(snapshot); break;
                case LobbyDeltaEvent delta: LiveList(delta.Bucket)?.Receive(delta); break;
                case BoardSnapshotEvent snapshot: LiveBoard(snapshot.Board)?.Receive(snapshot); break;
                case BoardDeltaEvent delta: LiveBoard(delta.Board)?.Receive(delta); break;
                case GuildSnapshotEvent snapshot: LiveRoster()?.Receive(snapshot); break;
                case GuildDeltaEvent delta: LiveRoster()?.Receive(delta); break;
                case GuildUpdateEvent update: GuildUpdated?.Invoke(update.Guild); break;
                case ItemUpdateEvent update: subscriptions.Inventory?.Receive(update); break;
                case RoomStateEvent state: seat.Show(state.Room); break;
                case RoomLeftEvent left: seat.Leave(left.Room); break;
                case RoomTicketEvent: seat.Keep(new Ticket(frame)); break;
                case RelayMessageEvent or RelayGapEvent or RelayRefusedEvent: relay.Receive(frame); break;
                case SharedUpdateEvent: shared.Receive(frame); break;
                case MatchResultEvent when results.IsRepeat(frame): return;
                default: matchmaking.Receive(received); break;
            }
            events.Raise(received, dispatcher);
        }

        /// <summary>What changed while offline is only in the reply to the new watch, which the game never sees.</summary>
        public void RoutePresence(JObject watched)
        {
            foreach (var user in new WatchedReply(watched).Users)
            {
                Route(new JObject { ["ev"] = "presence.update", ["user"] = user.Id, ["online"] = user.Online });
            }
        }

        private GuildRoster? LiveRoster() => subscriptions.Roster is { IsLive: true } roster ? roster : null;

        private RoomList? LiveList(string bucket) => subscriptions.List(bucket) is { IsLive: true } list ? list : null;

        private Leaderboard? LiveBoard(string name) => subscriptions.Board(name) is { IsLive: true } board ? board : null;
    }
}
