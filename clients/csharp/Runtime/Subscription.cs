#nullable enable
using System;
using Lobbyd.Internal;
using Newtonsoft.Json.Linq;

namespace Lobbyd
{
    /// <summary>A join or a watch, which the client makes again on each new socket.</summary>
    public class Subscription
    {
        internal Subscription(Dispatcher dispatcher) => Dispatcher = dispatcher;

        /// <summary>It has taken effect: at first, and after each reconnection.</summary>
        public event Action? Subscribed;

        /// <summary>The server has ended or refused it, with the reason of <c>chat.left</c> or an error's code.</summary>
        public event Action<string>? Ended;

        /// <summary>Whether it is in effect on the current socket.</summary>
        public bool IsLive { get; internal set; }

        /// <summary>The last request that the server accepted, or null before the first.</summary>
        internal Request? Accepted { get; set; }

        /// <summary>How many of the game's requests for it have no answer yet.</summary>
        internal int Unanswered { get; set; }

        internal Attempts Restoring { get; } = new();

        private protected Dispatcher Dispatcher { get; }

        internal virtual JObject FieldsToSend(JObject fields) => fields;

        internal virtual void Accept(Request request, JObject reply)
        {
            Accepted = request;
            IsLive = true;
            Dispatcher.Raise(Subscribed);
        }

        /// <summary>Its socket is gone.</summary>
        internal virtual void Suspend()
        {
            IsLive = false;
            Restoring.Reset();
        }

        internal virtual void End(string reason)
        {
            Accepted = null;
            IsLive = false;
            Dispatcher.Raise(Ended, reason);
        }
    }
}
