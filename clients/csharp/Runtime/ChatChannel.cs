#nullable enable
using System;
using Lobbyd.Internal;
using Newtonsoft.Json.Linq;

namespace Lobbyd
{
    /// <summary>A joined channel. Its messages come once and in order, whatever happens to the socket.</summary>
    public sealed class ChatChannel : Subscription
    {
        private long lastSeq;

        internal ChatChannel(Dispatcher dispatcher, string name)
            : base(dispatcher) => Name = name;

        /// <summary>A message, the player's own included.</summary>
        public event Action<ChatMessage>? Message;

        /// <summary>Messages before the next are lost. After a <c>reset</c>, drop the local copy.</summary>
        public event Action<ChatGapEvent>? Gap;

        /// <summary>Such as <c>public:world</c>.</summary>
        public string Name { get; }

        /// <summary>The position up to which events have been delivered.</summary>
        public string? Cursor { get; private set; }

        // Only the first join chooses the position, so that no message comes twice.
        internal override JObject FieldsToSend(JObject fields) =>
            Cursor == null ? fields : new JObject { ["channel"] = Name, ["after"] = Cursor };

        internal override void Accept(Request request, JObject reply)
        {
            if (Cursor == null)
            {
                Cursor = (string?)reply["cursor"];
                lastSeq = 0;
            }
            base.Accept(request, reply);
        }

        internal override void End(string reason)
        {
            Cursor = null;
            base.End(reason);
        }

        /// <summary>Takes the position of any event, known or not. False for one that was delivered before.</summary>
        internal bool Advance(JObject frame)
        {
            if (frame["seq"] is { Type: JTokenType.Integer } seq)
            {
                // Joining again on a live socket replays what was in flight.
                if ((long)seq <= lastSeq) return false;
                lastSeq = (long)seq;
            }
            if (frame["cursor"] is { Type: JTokenType.String } cursor) Cursor = (string?)cursor;
            return true;
        }

        internal void Receive(ChatMessage message) => Dispatcher.Raise(Message, message);

        internal void Receive(ChatGapEvent gap)
        {
            lastSeq = 0;
            Dispatcher.Raise(Gap, gap);
        }
    }
}
