#nullable enable
using System;

namespace Lobbyd
{
    /// <summary>
    /// One WebSocket, which starts to connect when it is made and closes when it is disposed. It is
    /// polled from the game's thread, and no member may block.
    /// </summary>
    public interface ISocket : IDisposable
    {
        /// <summary>Whether the handshake is done.</summary>
        bool IsOpen { get; }

        /// <summary>
        /// Null until the socket has ended and its last message is ready to be received. Then the
        /// server's close code, or 1006 without one.
        /// </summary>
        int? CloseCode { get; }

        /// <summary>Queues a text message.</summary>
        void Send(string text);

        /// <summary>The next whole message, or null if none is waiting.</summary>
        string? Receive();
    }
}
