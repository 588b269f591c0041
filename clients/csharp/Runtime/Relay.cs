#nullable enable
using System;
using System.Text;
using Lobbyd.Internal;
using Newtonsoft.Json.Linq;

namespace Lobbyd
{
    /// <summary>Messages between the members of a room, which are sent at once or never.</summary>
    public sealed class Relay
    {
        private const string Op = "relay.send";
        // No UTF-8 has this byte, so a frame that starts with it is not JSON.
        private const byte Mark = 0xFF;
        private const int MostDataBytes = 8 * 1024;
        // The server closes the socket at a longer frame.
        private const int MostFrameBytes = 32 * 1024;

        private readonly Func<Link?> online;
        private readonly Dispatcher dispatcher;

        internal Relay(Func<Link?> online, Dispatcher dispatcher)
        {
            this.online = online;
            this.dispatcher = dispatcher;
        }

        /// <summary>Gives the sender's id and their JSON, which is whatever that player chose to send.</summary>
        public event Action<string, JToken>? Message;

        /// <summary>Gives the sender's id and their bytes.</summary>
        public event Action<string, byte[]>? Bytes;

        /// <summary>Messages from this sender may be missing; from anybody, if it is null.</summary>
        public event Action<string?>? Gap;

        /// <summary>One or more of this client's messages reached nobody. Without a handler, it goes to the client's <c>Error</c>.</summary>
        public event Action<LobbyException>? Refused;

        /// <summary>
        /// Sends JSON, by default to <see cref="RelayAudience.Others"/>. False if the message was dropped, because the
        /// client is offline, the socket is backed up or the message is too large. Receivers are not told of that.
        /// </summary>
        public bool Send(JToken? data, RelayAudience? to = null)
        {
            var link = online();
            var json = data == null ? "null" : Wire.Print(data);
            var frame = $"{{\"op\":\"{Op}\",\"data\":{json},\"to\":{Wire.Print((to ?? RelayAudience.Others).Json)}}}";
            if (Encoding.UTF8.GetByteCount(json) > MostDataBytes || Encoding.UTF8.GetByteCount(frame) > MostFrameBytes)
            {
                return RefuseTooLarge();
            }
            return link != null && link.SendUnlessBackedUp(frame);
        }

        /// <summary>As <see cref="Send"/>, with bytes, which are copied. The socket must be an <see cref="IRelaySocket"/>.</summary>
        public bool SendBytes(ReadOnlySpan<byte> payload, RelayAudience? to = null)
        {
            var link = online();
            var audience = (to ?? RelayAudience.Others).Binary;
            if (audience == null || payload.Length > MostDataBytes || 1 + audience.Length + payload.Length > MostFrameBytes)
            {
                return RefuseTooLarge();
            }
            var frame = new byte[1 + audience.Length + payload.Length];
            frame[0] = Mark;
            audience.CopyTo(frame, 1);
            payload.CopyTo(frame.AsSpan(1 + audience.Length));
            return link != null && link.SendUnlessBackedUp(frame);
        }

        internal void Receive(JObject frame)
        {
            switch ((string?)frame["ev"])
            {
                case "relay.message": dispatcher.Raise(Message, (string)frame["from"]!, frame["data"] ?? JValue.CreateNull()); break;
                case "relay.gap": dispatcher.Raise(Gap, (string?)frame["from"]); break;
                case "relay.refused": Refuse(LobbyException.Read(frame)); break;
            }
        }

        internal void ReceiveBytes(byte[] frame)
        {
            if (frame.Length < 2 || frame[0] != Mark || frame.Length < 2 + frame[1]) return;
            dispatcher.Raise(Bytes, Encoding.UTF8.GetString(frame, 2, frame[1]), frame.AsSpan(2 + frame[1]).ToArray());
        }

        private bool RefuseTooLarge()
        {
            Refuse(new(ErrorCode.TooLarge, "a relay message has at most 8 KiB of data, and 100 ids"));
            return false;
        }

        private void Refuse(LobbyException cause)
        {
            var error = new LobbyException(cause, Op);
            if (Refused == null) dispatcher.Report(error);
            else dispatcher.Raise(Refused, error);
        }
    }
}
