using System;
using System.Collections.Generic;
using Newtonsoft.Json.Linq;

namespace Lobbyd.Testing
{
    /// <summary>A socket that the scenario's JavaScript holds, as a page does for a WebGL build.</summary>
    internal sealed class BridgedSocket : ISocket
    {
        private readonly Queue<string> received = new();
        private readonly Action<object> say;

        public BridgedSocket(Uri url, Action<object> say)
        {
            this.say = say;
            say(new { saw = "socket", open = url });
        }

        public bool IsOpen { get; private set; }

        public int? CloseCode { get; private set; }

        public void Send(string text) => say(new { saw = "socket", send = text });

        public string? Receive() => received.TryDequeue(out var text) ? text : null;

        public void Dispose() => say(new { saw = "socket", disposed = true });

        public void Obey(JObject order)
        {
            if ((string?)order["text"] is { } text) received.Enqueue(text);
            else if ((int?)order["closed"] is { } code) CloseCode = code;
            else IsOpen = true;
        }
    }
}
