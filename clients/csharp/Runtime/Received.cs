#nullable enable
using Newtonsoft.Json.Linq;

namespace Lobbyd
{
    /// <summary>A reply, an event, or a part of one.</summary>
    public abstract class Received
    {
        private protected Received(JToken json) => Json = (JObject)json;

        /// <summary>As the server sent it, with any fields that this library does not know.</summary>
        public JObject Json { get; }
    }
}
