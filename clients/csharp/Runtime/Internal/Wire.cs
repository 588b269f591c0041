#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace Lobbyd.Internal
{
    /// <summary>
    /// JSON without a serializer: it needs no reflection, which IL2CPP's stripping breaks, and the game's
    /// own <see cref="JsonConvert.DefaultSettings"/> do not touch it.
    /// </summary>
    internal static class Wire
    {
        public static JObject Parse(string text)
        {
            using var reader = new JsonTextReader(new StringReader(text)) { DateParseHandling = DateParseHandling.None };
            return JObject.Load(reader);
        }

        public static string Print(JToken json)
        {
            using var text = new StringWriter(CultureInfo.InvariantCulture);
            using var writer = new JsonTextWriter(text);
            json.WriteTo(writer);
            return text.ToString();
        }

        /// <summary>Null for a field that is absent or null.</summary>
        public static JToken? Field(this JToken json, string name) =>
            json[name] is { Type: not JTokenType.Null } value ? value : null;

        public static IReadOnlyList<T> ReadList<T>(JToken json, Func<JToken, T> read) => json.Select(read).ToArray();

        public static IReadOnlyDictionary<string, T> ReadMap<T>(JToken json, Func<JToken, T> read) =>
            ((JObject)json).Properties().ToDictionary(entry => entry.Name, entry => read(entry.Value));

        public static JArray WriteList<T>(IEnumerable<T> items, Func<T, JToken> write) => new(items.Select(write));

        public static JObject WriteMap<T>(IEnumerable<KeyValuePair<string, T>> entries, Func<T, JToken> write) =>
            new(entries.Select(entry => new JProperty(entry.Key, write(entry.Value))));
    }
}
