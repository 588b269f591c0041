#nullable enable
namespace Lobbyd
{
    /// <summary>Where a client stands with the server.</summary>
    public enum ConnectionState
    {
        /// <summary>Not yet connected, closed by the game, or turned away for good.</summary>
        Closed,

        /// <summary>Trying to log in for the first time.</summary>
        Connecting,

        /// <summary>Logged in.</summary>
        Online,

        /// <summary>The socket is lost. Requests wait for the next.</summary>
        Reconnecting,
    }
}
