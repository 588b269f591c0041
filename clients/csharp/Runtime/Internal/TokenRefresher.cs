#nullable enable
using System;
using Newtonsoft.Json.Linq;

namespace Lobbyd.Internal
{
    /// <summary>Replaces a link's token before it expires, by the server's clock: a player's may be hours out.</summary>
    internal sealed class TokenRefresher
    {
        private const long LongestLeadMs = 60_000;
        private const long ShortestWaitMs = 500;
        private const long LongestWaitMs = 365L * 24 * 3600 * 1000;

        private readonly Attempts attempts = new();
        private readonly Credentials credentials;
        private readonly Clock clock;
        private readonly Dispatcher dispatcher;
        private long expires;
        private TimeSpan? refreshAt;

        public TokenRefresher(Credentials credentials, long expires, Clock clock, Dispatcher dispatcher)
        {
            this.credentials = credentials;
            this.expires = expires;
            this.clock = clock;
            this.dispatcher = dispatcher;
        }

        /// <summary>Gives the fields and the reply of a refresh.</summary>
        public event Action<JObject, JObject>? Accepted;

        public void Tick(Link link)
        {
            if (!attempts.IsDue(clock.Now)) return;
            if (refreshAt == null) Send(link, "ping", new JObject(), Plan);
            else if (clock.Now >= refreshAt) Dispatcher.Try(() => Refresh(link), Fail);
        }

        public void Refreshed(JObject reply)
        {
            expires = new RefreshedReply(reply).Expires;
            refreshAt = null;
        }

        private void Plan(JObject pong)
        {
            var leftMs = expires - new PongReply(pong).Ts;
            var waitMs = Math.Clamp(leftMs - Math.Min(LongestLeadMs, leftMs / 2), ShortestWaitMs, LongestWaitMs);
            refreshAt = clock.Now + TimeSpan.FromMilliseconds(waitMs);
        }

        private void Refresh(Link link)
        {
            if (credentials.PollToken(clock.Now) is not { } fields) return;
            Send(link, "auth.refresh", fields, reply => Accepted?.Invoke(fields, reply));
        }

        private void Send(Link link, string op, JObject fields, Action<JObject> ok)
        {
            attempts.Begin();
            link.Send(
                op,
                fields,
                reply =>
                {
                    attempts.Reset();
                    ok(reply);
                },
                Fail);
        }

        private void Fail(Exception error)
        {
            attempts.Fail(clock.Now);
            if (error is not LobbyException { IsOutcomeUnknown: true }) dispatcher.Report(error);
        }
    }
}
