#nullable enable
namespace Lobbyd
{
    /// <summary>The codes that the client adds to the server's. A request that was sent may have taken effect.</summary>
    public static class ClientErrorCode
    {
        /// <summary>No answer came within <see cref="LobbyOptions.RequestDeadline"/>.</summary>
        public const string Timeout = "timeout";

        /// <summary>The client is closed.</summary>
        public const string Closed = "closed";

        /// <summary>The request was made as a user whom the client no longer is.</summary>
        public const string UserReplaced = "user_replaced";

        /// <summary>An attempt to connect has failed, and another follows. No task fails with it.</summary>
        public const string Disconnected = "disconnected";

        /// <summary>The token callback gave nothing in time, and is asked again. No task fails with it.</summary>
        public const string NoToken = "no_token";
    }
}
