#nullable enable
using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Linq;
using System.Threading.Tasks;
using Lobbyd.Internal;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace Lobbyd
{
    /// <summary>A live copy of the shared state of the player's room. It is empty outside a room.</summary>
    public sealed class SharedState
    {
        private static readonly Layer Nothing = new(null, 0, new());

        // This client's accepted writes whose updates are still to come.
        private readonly List<Layer> written = new();
        private readonly Func<JObject, Task<long>> write;
        private readonly Dispatcher dispatcher;
        // The sum of the server's updates. They may come before the seat in their room does.
        private Layer received = Nothing;
        private Dictionary<string, JToken> shown = new();
        private string? room;

        internal SharedState(Func<JObject, Task<long>> write, Dispatcher dispatcher)
        {
            this.write = write;
            this.dispatcher = dispatcher;
        }

        /// <summary>Gives the keys whose values are now different.</summary>
        public event Action<IReadOnlyList<string>>? Changed;

        /// <summary>That of the latest write that the copy shows, or 0.</summary>
        public long Version { get; private set; }

        /// <summary>The keys that have a value.</summary>
        public IReadOnlyCollection<string> Keys => shown.Keys;

        /// <summary>A copy of the key's JSON, or null if it has none.</summary>
        public JToken? this[string key] => shown.TryGetValue(key, out var value) ? value.DeepClone() : null;

        /// <summary>The key's value, or the fallback where <see cref="TryGet"/> fails.</summary>
        [return: NotNullIfNotNull("fallback")]
        public T? Get<T>(string key, T? fallback = default) => TryGet<T>(key, out var value) ? value : fallback;

        /// <summary>False if the key has no value, or one that does not convert: any member can write anything.</summary>
        public bool TryGet<T>(string key, [NotNullWhen(true)] out T? value)
        {
            value = default;
            if (this[key] is not { } json) return false;
            try
            {
                value = json.ToObject<T>();
                return value != null;
            }
            catch (Exception error) when (error is JsonException or ArgumentException or FormatException or OverflowException or InvalidCastException)
            {
                return false;
            }
        }

        /// <summary>
        /// Writes all of the values, or fails with <c>conflict</c> if any key in <paramref name="expect"/> has another
        /// value. Null means absent in both. When it gives the new version, the copy shows the write or something newer.
        /// </summary>
        public Task<long> SetAsync(JObject values, JObject? expect = null)
        {
            var fields = new JObject { ["values"] = values.DeepClone() };
            if (expect != null) fields["expect"] = expect.DeepClone();
            return write(fields);
        }

        /// <summary>Shows a write as soon as it is accepted, since the reply may come before the update.</summary>
        internal void Track(Request request, bool isLeaving)
        {
            // The room is named so that a late retry cannot write to the player's next one.
            if (room != null && !isLeaving) request.Fields["room"] ??= room;
            request.Succeeded += reply =>
            {
                written.Add(new((string?)request.Fields["room"] ?? room, (long)reply["version"]!, Read(request.Fields["values"]!)));
                Show();
            };
        }

        /// <summary>The new socket's first update replaces all that is shown, own writes included.</summary>
        internal void Welcome()
        {
            received = new(room, Version, shown);
            written.Clear();
        }

        internal void Enter(string? newRoom)
        {
            if (newRoom == room) return;
            if (received.Room == room) received = Nothing;
            room = newRoom;
            Show();
        }

        internal void Receive(JObject update)
        {
            var (itsRoom, version, isWhole) = ((string?)update["room"], (long)update["version"]!, (bool?)update["whole"] == true);
            // The first update of each seat and each socket is whole.
            if (!isWhole && (itsRoom != received.Room || version <= received.Version)) return;
            var last = isWhole ? Nothing : received;
            received = new(itsRoom, version, Patched(last.Values, Read(update["values"]!)));
            Show();
        }

        private static Dictionary<string, JToken> Read(JToken values) =>
            ((JObject)values).Properties().ToDictionary(entry => entry.Name, entry => entry.Value.DeepClone());

        private static Dictionary<string, JToken> Patched(Dictionary<string, JToken> values, Dictionary<string, JToken> changes)
        {
            var patched = new Dictionary<string, JToken>(values);
            foreach (var (key, value) in changes)
            {
                // A null string becomes a JValue whose type is String.
                if (value is JValue { Value: null }) patched.Remove(key);
                else patched[key] = value;
            }
            return patched;
        }

        private void Show()
        {
            var basis = received.Room == room ? received : Nothing;
            written.RemoveAll(own => own.Room != room || own.Version <= basis.Version);
            var before = shown;
            shown = written.Aggregate(basis.Values, (sum, own) => Patched(sum, own.Values));
            Version = (written.LastOrDefault() ?? basis).Version;
            var changed = before.Keys.Union(shown.Keys)
                .Where(key => !JToken.DeepEquals(before.GetValueOrDefault(key), shown.GetValueOrDefault(key)))
                .ToArray();
            if (changed.Length > 0) dispatcher.Raise<IReadOnlyList<string>>(Changed, changed);
        }

        private sealed class Layer
        {
            public Layer(string? room, long version, Dictionary<string, JToken> values) => (Room, Version, Values) = (room, version, values);

            public string? Room { get; }

            public long Version { get; }

            public Dictionary<string, JToken> Values { get; }
        }
    }
}
