#nullable enable
using System.Collections.Generic;
using System.Linq;
using System.Text;
using Newtonsoft.Json.Linq;

namespace Lobbyd
{
    /// <summary>Who gets a relay message.</summary>
    public sealed class RelayAudience
    {
        private const byte Named = 3;

        private RelayAudience(JToken json, params byte[]? binary)
        {
            Json = json;
            Binary = binary;
        }

        /// <summary>Everybody but the sender, spectators included.</summary>
        public static RelayAudience Others { get; } = new("others", 0);

        /// <summary>The host, who may be the sender.</summary>
        public static RelayAudience Host { get; } = new("host", 1);

        /// <summary>The sender's teammates.</summary>
        public static RelayAudience Team { get; } = new("team", 2);

        internal JToken Json { get; }

        /// <summary>Its part of a binary frame; null if it names too many members for one.</summary>
        internal byte[]? Binary { get; }

        /// <summary>These members. An id that is not a member's is skipped.</summary>
        public static RelayAudience Members(params string[] ids)
        {
            // No member has a longer id.
            var encoded = ids.Select(id => Encoding.UTF8.GetBytes(id)).Where(id => id.Length <= byte.MaxValue).ToList();
            var binary = new List<byte> { Named, (byte)encoded.Count };
            foreach (var id in encoded) binary.AddRange(id.Prepend((byte)id.Length));
            return new(new JArray(ids.AsEnumerable()), encoded.Count <= byte.MaxValue ? binary.ToArray() : null);
        }
    }
}
