#nullable enable
using System;
using System.Collections.Generic;
using Newtonsoft.Json.Linq;

namespace Lobbyd.Internal
{
    /// <summary>Learns the joins and watches from the game's requests, and restores them on each new socket.</summary>
    internal sealed class Subscriptions
    {
        private readonly Dictionary<string, Subscription> byTopic = new();
        private readonly Clock clock;
        private readonly Dispatcher dispatcher;

        public Subscriptions(Clock clock, Dispatcher dispatcher)
        {
            this.clock = clock;
            this.dispatcher = dispatcher;
        }

        public event Action<JObject>? PresenceRestored;

        public event Action? RosterClosed;

        public GuildRoster? Roster => byTopic.GetValueOrDefault(GuildRoster.Op) as GuildRoster;

        public Inventory? Inventory => byTopic.GetValueOrDefault(Inventory.Op) as Inventory;

        public ChatChannel? Channel(string? name) => byTopic.GetValueOrDefault("chat.join " + name) as ChatChannel;

        public RoomList? List(string? bucket) => byTopic.GetValueOrDefault("lobby.watch " + bucket) as RoomList;

        public Leaderboard? Board(string? board) => byTopic.GetValueOrDefault("board.watch " + board) as Leaderboard;

        public void Track(Request request)
        {
            var topic = request.Topic ??= Topics.Of(request.Op, request.Fields);
            if (topic == null) return;
            if (Topics.Ends(request.Op))
            {
                Forget(topic);
                return;
            }
            var subscription = request.Subscription = byTopic[topic] = byTopic.GetValueOrDefault(topic) ?? Create(request);
            subscription.Unanswered++;
            request.Succeeded += reply =>
            {
                subscription.Unanswered--;
                if (Holds(topic, subscription)) subscription.Accept(request, reply);
            };
            request.Failed += error =>
            {
                subscription.Unanswered--;
                // A refused change of filter or position leaves the old one in force.
                if (subscription.Accepted == null) End(topic, subscription, error.Code);
            };
        }

        public void Restore(Link link)
        {
            foreach (var (topic, subscription) in byTopic)
            {
                if (subscription is not { IsLive: false, Unanswered: 0, Accepted: { } request }) continue;
                if (subscription.Restoring.IsDue(clock.Now)) Restore(link, topic, subscription, request);
            }
        }

        public void Suspend()
        {
            foreach (var subscription in byTopic.Values) subscription.Suspend();
        }

        public void Clear()
        {
            Suspend();
            byTopic.Clear();
        }

        public void Receive(ChatLeftEvent left)
        {
            if (Channel(left.Channel) is { Accepted: { Topic: { } topic } } channel) End(topic, channel, left.Reason);
        }

        private Subscription Create(Request request) => request.Op switch
        {
            "chat.join" => new ChatChannel(dispatcher, (string?)request.Fields["channel"] ?? ""),
            "lobby.watch" => new RoomList(dispatcher, (string?)request.Fields["bucket"] ?? ""),
            "board.watch" => new Leaderboard(dispatcher, (string?)request.Fields["board"] ?? ""),
            GuildRoster.Op => new GuildRoster(dispatcher, Close),
            Inventory.Op => new Inventory(dispatcher, Close),
            _ => new Subscription(dispatcher),
        };

        private void Close(Inventory inventory)
        {
            if (Inventory == inventory) Forget(Inventory.Op);
        }

        private void Close(GuildRoster roster)
        {
            if (Roster == roster) RosterClosed?.Invoke();
        }

        private void Forget(string topic)
        {
            if (byTopic.Remove(topic, out var left)) left.IsLive = false;
        }

        private void Restore(Link link, string topic, Subscription subscription, Request request)
        {
            subscription.Restoring.Begin();
            link.Send(
                request.Op,
                subscription.FieldsToSend(request.Fields),
                reply =>
                {
                    subscription.Restoring.Reset();
                    if (!Holds(topic, subscription)) return;
                    subscription.Accept(request, reply);
                    if (request.Op == "presence.watch") PresenceRestored?.Invoke(reply);
                },
                error =>
                {
                    subscription.Restoring.Fail(clock.Now, error.RetryAfterMs);
                    if (error.IsOutcomeUnknown || error.Code is ErrorCode.RateLimited or ErrorCode.Internal) return;
                    End(topic, subscription, error.Code);
                    dispatcher.Report(new LobbyException(error, request.Op, $"{topic} could not be restored: {error.Message}"));
                });
        }

        private void End(string topic, Subscription subscription, string reason)
        {
            if (!Holds(topic, subscription)) return;
            if (subscription.Unanswered == 0) byTopic.Remove(topic);
            subscription.End(reason);
        }

        private bool Holds(string topic, Subscription subscription) => byTopic.GetValueOrDefault(topic) == subscription;
    }
}
