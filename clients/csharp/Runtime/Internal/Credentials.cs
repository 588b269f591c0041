#nullable enable
using System;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;

namespace Lobbyd.Internal
{
    /// <summary>What the next hello presents: the session while it lasts, else a guest's name or a token.</summary>
    internal sealed class Credentials
    {
        private static readonly TimeSpan LongestFetch = TimeSpan.FromMinutes(1);

        private readonly string? guest;
        private readonly Func<Task<string>>? getToken;
        private Task<string>? fetch;
        private TimeSpan fetchedSince;

        public Credentials(string guest, string? session)
        {
            this.guest = guest;
            Session = string.IsNullOrEmpty(session) ? null : session;
        }

        public Credentials(Func<Task<string>> getToken) => this.getToken = getToken;

        public string? Session { get; set; }

        public bool UsesTokens => getToken != null;

        /// <summary>Null while the game is fetching a token.</summary>
        public JObject? PollHello(TimeSpan now)
        {
            if (Session != null) return new JObject { ["session"] = Session };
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
            if (!task.IsCompleted && now - fetchedSince < LongestFetch) return null;
            fetch = null;
            if (!task.IsCompleted) throw new TimeoutException("The token callback did not finish within a minute.");
            return new JObject { ["token"] = task.GetAwaiter().GetResult() };
        }
    }
}
