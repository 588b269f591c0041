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
        private readonly Dictionary<long, (Action<JObject> Ok, Action<LobbyException> Failed)> waiting = new();
        private readonly ISocket socket;
        private readonly Clock clock;
        private readonly Action<JObject> onEvent;
        private long nextId = 1;
        private TimeSpan heardAt;
        private TimeSpan? pingedAt;

        public Link(ISocket socket, Clock clock, Action<JObject> onEvent)
        {
            this.socket = socket;
            this.clock = clock;
            this.onEvent = onEvent;
        }

        public bool IsOpen => socket.IsOpen;

        /// <summary>Set once the socket has ended and all its frames are read.</summary>
        public int? CloseCode { get; private set; }

        public void Send(string op, JObject fields, Action<JObject> ok, Action<LobbyException> failed)
        {
            var id = nextId++;
            waiting[id] = (ok, failed);
            var frame = Wire.Print(new JObject(fields) { ["id"] = id, ["op"] = op });
            Dispatcher.Try(() => socket.Send(frame), _ => CloseCode = CloseCodes.Abnormal);
        }

        /// <summary>Handles the next frame. False if there is none.</summary>
        public bool ReadFrame()
        {
            // Taken first, or a frame that arrived between the two would be lost.
            var closeCode = socket.CloseCode;
            var text = socket.Receive();
            if (text == null)
            {
                CloseCode = closeCode ?? CloseCode;
                return false;
            }
            heardAt = clock.Now;
            pingedAt = null;
            var frame = Wire.Parse(text);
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
