#nullable enable
using System;
using Newtonsoft.Json.Linq;

namespace Lobbyd.Internal
{
    /// <summary>A login, which outlives its sockets: it reconnects, and obeys the close codes.</summary>
    internal sealed class Connection
    {
        // A link that the server closes sooner, as for flooding, does not reset the backoff.
        private static readonly TimeSpan StableAfter = TimeSpan.FromSeconds(5);

        private readonly Attempts dialling = new();
        private readonly Uri url;
        private readonly LobbyOptions options;
        private readonly Clock clock;
        private readonly Dispatcher dispatcher;
        private Link? link;
        private JObject? unsentHello;
        private TimeSpan dialledAt;
        private TimeSpan? welcomedAt;
        private LobbyException? refusal;

        public Connection(Uri url, Credentials credentials, LobbyOptions options, Clock clock, Dispatcher dispatcher)
        {
            this.url = url;
            this.options = options;
            this.clock = clock;
            this.dispatcher = dispatcher;
            Credentials = credentials;
        }

        public event Action<WelcomeReply>? Welcomed;

        public event Action<JObject>? EventReceived;

        public event Action<byte[]>? BytesReceived;

        public event Action? Lost;

        public event Action<LobbyException>? TurnedAway;

        public Credentials Credentials { get; }

        /// <summary>Null unless logged in.</summary>
        public Link? Online => welcomedAt == null ? null : link;

        public bool ReadFrame() => link?.ReadFrame() ?? false;

        public void Tick()
        {
            if (link == null)
            {
                if (dialling.IsDue(clock.Now)) Dispatcher.Try(Dial, FailToDial);
            }
            else if (link.CloseCode is int code)
            {
                Drop(code);
            }
            else if (unsentHello != null && link.IsOpen)
            {
                link.Send("hello", unsentHello, Welcome, error => refusal = error);
                unsentHello = null;
            }
            else if (welcomedAt == null ? clock.Now - dialledAt > options.ConnectTimeout : !link.KeepAlive(options.Silence))
            {
                Drop(CloseCodes.Abnormal);
            }
        }

        public void Close()
        {
            var closing = link;
            link = null;
            welcomedAt = null;
            if (closing != null) Dispatcher.Try(closing.Close, dispatcher.Report);
        }

        /// <summary>Does not wait for the server's close, so that no later request goes out as the guest.</summary>
        public void Linked()
        {
            if (!Credentials.BecomeAccount()) return;
            Close();
            dialling.Reset();
            Lost?.Invoke();
        }

        private void Dial()
        {
            unsentHello ??= Credentials.PollHello(clock.Now);
            if (unsentHello == null) return;
            refusal = null;
            dialledAt = clock.Now;
            link = new Link(options.OpenSocket(url), clock, Receive, bytes => BytesReceived?.Invoke(bytes));
        }

        private void Receive(JObject frame)
        {
            if ((string?)frame["ev"] == "user.banned") refusal = LobbyException.Banned(frame["sanction"]!);
            EventReceived?.Invoke(frame);
        }

        private void FailToDial(Exception error)
        {
            dialling.Fail(clock.Now);
            dispatcher.Report(error);
        }

        private void Welcome(JObject reply)
        {
            var welcome = new WelcomeReply(reply);
            welcomedAt = clock.Now;
            Credentials.Session = welcome.Session;
            Welcomed?.Invoke(welcome);
        }

        private void Drop(int code)
        {
            var onlineFor = clock.Now - welcomedAt;
            var why = refusal;
            Close();
            var hadSession = Credentials.Session != null;
            var isLinked = code == CloseCodes.CredentialsExpired && Credentials.BecomeAccount();
            if (code == CloseCodes.CredentialsExpired && !isLinked) Credentials.Expire();
            if (code is CloseCodes.InvalidCredentials or CloseCodes.Revoked || Credentials.AreSpent)
            {
                TurnedAway?.Invoke(why ?? new LobbyException(ErrorCode.Unauthorized, $"the server closed with {code}"));
                return;
            }
            // A session that has run out is routine, and the next attempt replaces it.
            if (onlineFor == null && (code != CloseCodes.CredentialsExpired || !hadSession))
            {
                dispatcher.Report(why ?? new LobbyException(ClientErrorCode.Disconnected, $"could not connect ({code})"));
            }
            // A draining node has already spread its closes over time.
            var atOnce = isLinked || (code == CloseCodes.Draining && onlineFor != null);
            if (atOnce || onlineFor > StableAfter) dialling.Reset();
            if (!atOnce) dialling.Fail(clock.Now, why?.RetryAfterMs);
            if (onlineFor != null) Lost?.Invoke();
        }
    }
}
