#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Newtonsoft.Json.Linq;

namespace Lobbyd.Internal
{
    /// <summary>One socket, from open to close. It pairs requests with replies, and notices silence.</summary>
    internal sealed class Link
    {
        // A second's worth at the server's default limit. What waits behind more would be stale.
        private const int BackedUpBytes = 64 * 1024;

        private readonly Dictionary<long, (Action<JObject> Ok, Action<LobbyException> Failed)> waiting = new();
        private readonly ISocket socket;
        private readonly Clock clock;
        private readonly Action<JObject> onEvent;
        private readonly Action<byte[]> onBytes;
        private long nextId = 1;
        private TimeSpan heardAt;
        private TimeSpan? pingedAt;

        public Link(ISocket socket, Clock clock, Action<JObject> onEvent, Action<byte[]> onBytes)
        {
            this.socket = socket;
            this.clock = clock;
            this.onEvent = onEvent;
            this.onBytes = onBytes;
        }

        public bool IsOpen => socket.IsOpen;

        /// <summary>Set once the socket has ended and all its frames are read.</summary>
        public int? CloseCode { get; private set; }

        private bool CanSendNow =>
            CloseCode == null && socket.CloseCode == null && socket is not IRelaySocket { BufferedBytes: > BackedUpBytes };

        public void Send(string op, JObject fields, Action<JObject> ok, Action<LobbyException> failed)
        {
            var id = nextId++;
            waiting[id] = (ok, failed);
            var frame = Wire.Print(new JObject(fields) { ["id"] = id, ["op"] = op });
            TrySend(() => socket.Send(frame));
        }

        /// <summary>For a frame that gets no reply, and is worthless when late. Says whether it was sent.</summary>
        public bool SendUnlessBackedUp(string frame) => CanSendNow && TrySend(() => socket.Send(frame));

        public bool SendUnlessBackedUp(byte[] frame) => socket is IRelaySocket binary
            ? CanSendNow && TrySend(() => binary.Send(frame))
            : throw new NotSupportedException("To send bytes, OpenSocket must make an IRelaySocket.");

        /// <summary>Handles the next frame. False if there is none.</summary>
        public bool ReadFrame()
        {
            // Taken first, or a frame that arrived between the two would be lost.
            var closeCode = socket.CloseCode;
            var message = socket is IRelaySocket binary ? binary.ReceiveAny() : socket.Receive();
            if (message == null)
            {
                CloseCode = closeCode ?? CloseCode;
                return false;
            }
            heardAt = clock.Now;
            pingedAt = null;
            if (message is byte[] bytes)
            {
                onBytes(bytes);
                return true;
            }
            var frame = Wire.Parse((string)message);
            if (frame.ContainsKey("ev")) onEvent(frame);
            else Settle(frame);
            return true;
        }

        /// <summary>Pings a silent server. False once the ping has gone unanswered.</summary>
        public bool KeepAlive(TimeSpan silence)
        {
            if (pingedAt == null && clock.Now - heardAt >= silence)
            {
                pingedAt = clock.Now;
                Send("ping", new JObject(), _ => { }, _ => { });
            }
            return pingedAt == null || clock.Now - pingedAt < silence;
        }

        public void Close()
        {
            var lost = new LobbyException(ClientErrorCode.Disconnected, "the socket was lost");
            foreach (var request in waiting.Values) request.Failed(lost);
            waiting.Clear();
            socket.Dispose();
        }

        private bool TrySend(Action send)
        {
            Dispatcher.Try(send, _ => CloseCode = CloseCodes.Abnormal);
            return CloseCode == null;
        }

        private void Settle(JObject reply)
        {
            if (waiting.Count == 0 || !reply.ContainsKey("id")) return;
            // A request that the server cannot read is answered in its turn, with a null id.
            if (!waiting.Remove((long?)reply["id"] ?? waiting.Keys.Min(), out var request)) return;
            if (reply["error"] is JObject error) request.Failed(LobbyException.Read(error));
            else request.Ok(reply["ok"] as JObject ?? new JObject());
        }
    }
}
