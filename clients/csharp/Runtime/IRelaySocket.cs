#nullable enable
namespace Lobbyd
{
    /// <summary>A socket that also carries binary messages, and knows how much it has yet to send.</summary>
    public interface IRelaySocket : ISocket
    {
        /// <summary>The size of the messages that are queued and not yet sent.</summary>
        long BufferedBytes { get; }

        /// <summary>Queues a binary message. The socket may keep the array.</summary>
        void Send(byte[] bytes);

        /// <summary>
        /// The next whole message, as a <c>string</c> or a <c>byte[]</c>, or null if none is waiting. The client
        /// calls this in place of <see cref="ISocket.Receive"/>.
        /// </summary>
        object? ReceiveAny();
    }
}
