#nullable enable
using Newtonsoft.Json.Linq;

namespace Lobbyd.Internal
{
    /// <summary>The server ends a location when its player goes offline, so this sets it again on each new socket.</summary>
    internal sealed class LastLocation
    {
        public const string Op = "location.set";

        private readonly RequestQueue requests;
        private readonly Dispatcher dispatcher;
        private JToken? location;
        private Request? restoration;
        private int clears;

        public LastLocation(RequestQueue requests, Dispatcher dispatcher)
        {
            this.requests = requests;
            this.dispatcher = dispatcher;
        }

        public void Track(Request request)
        {
            // A clear counts at once: even if it times out, the player must not be shown again.
            var wanted = request.Fields.Field("location");
            if (wanted == null) Clear();
            var clearsBefore = clears;
            request.Succeeded += _ =>
            {
                if (clears == clearsBefore) location = wanted;
            };
        }

        public void Clear()
        {
            location = null;
            clears++;
        }

        public void Welcome(bool isReplaced)
        {
            if (restoration != null) requests.Remove(restoration);
            if (isReplaced) location = null;
            if (location == null) return;
            // As a change, it is answered before any later search or location is sent.
            restoration = new Request(Op, new JObject { ["location"] = location }, changes: true);
            restoration.Failed += error =>
            {
                if (error.Code == ClientErrorCode.Closed) return;
                dispatcher.Report(new LobbyException(error, Op, $"{Op} could not be restored: {error.Message}"));
            };
            requests.AddFirst(restoration);
        }
    }
}
