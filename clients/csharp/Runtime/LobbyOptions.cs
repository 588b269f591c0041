#nullable enable
using System;

namespace Lobbyd
{
    /// <summary>A client's timings and socket. They are read when the client is made.</summary>
    public sealed class LobbyOptions
    {
        /// <summary>The idle time before the client pings, and then the wait for any answer.</summary>
        public TimeSpan Silence { get; set; } = TimeSpan.FromSeconds(10);

        /// <summary>The time that one attempt to connect and log in may take.</summary>
        public TimeSpan ConnectTimeout { get; set; } = TimeSpan.FromSeconds(10);

        /// <summary>The time that the token callback may take before it is called anew.</summary>
        public TimeSpan TokenTimeout { get; set; } = TimeSpan.FromSeconds(30);

        /// <summary>How long a request is retried. At most 4 minutes, as a nonce lasts for 5.</summary>
        public TimeSpan RequestDeadline { get; set; } = TimeSpan.FromMinutes(2);

        /// <summary>Makes the socket for each attempt. WebGL needs its own.</summary>
        public Func<Uri, ISocket> OpenSocket { get; set; } = url => new DotNetSocket(url);

        internal LobbyOptions CheckedCopy()
        {
            if (Silence <= TimeSpan.Zero || ConnectTimeout <= TimeSpan.Zero || TokenTimeout <= TimeSpan.Zero || RequestDeadline <= TimeSpan.Zero)
            {
                throw new ArgumentException("Silence, ConnectTimeout, TokenTimeout and RequestDeadline must be positive.");
            }
            if (RequestDeadline > TimeSpan.FromMinutes(4))
            {
                throw new ArgumentException("RequestDeadline may be at most 4 minutes, or a retry could outlive its nonce.");
            }
            return (LobbyOptions)MemberwiseClone();
        }
    }
}
