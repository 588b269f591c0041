#nullable enable
using System;
using System.Linq;
using System.Text;
using System.Threading.Tasks;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace Lobbyd.Internal
{
    /// <summary>What the next hello presents: the session while it lasts, else a guest's name or a token.</summary>
    internal sealed class Credentials
    {
        private readonly TimeSpan longestFetch;
        private string? guest;
        private Func<Task<string>>? getToken;
        // Those of an account.link that may have taken effect.
        private (Request Request, Func<Task<string>>? GetToken)? link;
        // The link's own token, so that the player is not asked to sign in twice.
        private string? linkedToken;
        private Task<string>? fetch;
        private TimeSpan fetchedSince;

        public Credentials(string guest, string? session, TimeSpan longestFetch)
        {
            this.guest = guest;
            this.longestFetch = longestFetch;
            Session = string.IsNullOrEmpty(session) ? null : session;
        }

        public Credentials(Func<Task<string>> getToken, TimeSpan longestFetch)
        {
            this.getToken = getToken;
            this.longestFetch = longestFetch;
        }

        public string? Session { get; set; }

        public bool UsesTokens => getToken != null;

        /// <summary>True once the only token of a linked account has expired.</summary>
        public bool AreSpent => Session == null && guest == null && linkedToken == null && getToken == null;

        /// <summary>Reads a token that the server has accepted: the reply to a refresh does not name the role.</summary>
        public static bool IsModerator(string token)
        {
            try
            {
                var claims = token.Split('.').ElementAtOrDefault(1)?.Replace('-', '+').Replace('_', '/') ?? "";
                var bytes = Convert.FromBase64String(claims.PadRight((claims.Length + 3) / 4 * 4, '='));
                var roles = Wire.Parse(Encoding.UTF8.GetString(bytes))["roles"];
                return (roles as JArray ?? new JArray(roles ?? "")).Any(role => role is JValue { Value: "moderator" });
            }
            catch (Exception error) when (error is FormatException or JsonException)
            {
                return false;
            }
        }

        /// <summary>The link's reply may be lost, and then the end of the guest's session is all that shows it.</summary>
        public void ExpectLink(Request request, Func<Task<string>>? getAccountToken)
        {
            if (guest == null) return;
            link = (request, getAccountToken);
            request.Failed += error =>
            {
                var isUnknown = error.Code is ClientErrorCode.Timeout or ErrorCode.Internal;
                if (!isUnknown && link?.Request == request) link = null;
            };
        }

        /// <summary>False if no link is expected.</summary>
        public bool BecomeAccount()
        {
            if (link is not { } expected) return false;
            linkedToken = (string?)expected.Request.Fields["token"];
            getToken = expected.GetToken;
            guest = Session = null;
            link = null;
            return true;
        }

        /// <summary>Forgets what the last hello presented.</summary>
        public void Expire()
        {
            if (Session == null || UsesTokens) linkedToken = null;
            Session = null;
        }

        /// <summary>Null while the game is fetching a token.</summary>
        public JObject? PollHello(TimeSpan now)
        {
            if (Session != null) return new JObject { ["session"] = Session };
            if (linkedToken != null) return new JObject { ["token"] = linkedToken };
            return UsesTokens ? PollToken(now) : new JObject { ["guest"] = guest };
        }

        /// <summary>
        /// Null while the game is fetching one, and throws what its callback threw. The task is polled,
        /// as a continuation could run on another thread.
        /// </summary>
        public JObject? PollToken(TimeSpan now)
        {
            if (fetch == null)
            {
                fetchedSince = now;
                fetch = getToken!();
            }
            var task = fetch;
            if (task is { IsCompleted: false } && now - fetchedSince < longestFetch) return null;
            fetch = null;
            var token = task is { IsCompleted: true } ? task.GetAwaiter().GetResult() : null;
            if (string.IsNullOrEmpty(token)) throw new LobbyException(ClientErrorCode.NoToken, "the token callback gave no token in time");
            return new JObject { ["token"] = token };
        }
    }
}
