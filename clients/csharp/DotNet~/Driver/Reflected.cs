using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;
using Newtonsoft.Json.Serialization;

namespace Lobbyd.Testing
{
    /// <summary>Goes between the scenarios' JSON and the library's typed methods and properties.</summary>
    internal static class Reflected
    {
        private static readonly SnakeCaseNamingStrategy Names = new();
        private static readonly JsonSerializer Serializer = new()
        {
            ContractResolver = new DefaultContractResolver { NamingStrategy = Names },
            MissingMemberHandling = MissingMemberHandling.Error,
        };

        public static async Task<JObject?> CallAsync(LobbyClient client, string op, JToken fields)
        {
            var name = string.Concat(op.Split('.', '_').Select(word => char.ToUpperInvariant(word[0]) + word[1..]));
            var method = typeof(LobbyClient).GetMethod(name + "Async") ?? throw new MissingMethodException(name);
            var arguments = method.GetParameters().Select(parameter => fields.ToObject(parameter.ParameterType, Serializer));
            var task = (Task)method.Invoke(client, arguments.ToArray())!;
            await task;
            return CheckedJson((Received?)method.ReturnType.GetProperty("Result")?.GetValue(task)) ?? new JObject();
        }

        /// <summary>What the server sent, once each typed property is seen to agree with it.</summary>
        public static JObject? CheckedJson(Received? received)
        {
            if (received == null) return null;
            foreach (var property in received.GetType().GetProperties().Where(property => property.Name != "Json"))
            {
                var key = property.Name == nameof(Ticket.Jwt) ? "ticket" : Names.GetPropertyName(property.Name, false);
                var absent = property.PropertyType == typeof(bool) ? new JValue(false) : JValue.CreateNull();
                if (!JToken.DeepEquals(ToJson(property.GetValue(received)), received.Json[key] ?? absent))
                {
                    throw new InvalidOperationException($"{property.Name} differs from {received.Json}");
                }
            }
            return received.Json;
        }

        private static JToken ToJson(object? value) => value switch
        {
            null => JValue.CreateNull(),
            Received received => CheckedJson(received)!,
            Array items => new JArray(((IEnumerable)items).Cast<object>().Select(ToJson)),
            // Latencies may be sent with fractions, and come back as integers.
            IReadOnlyDictionary<string, double?> times => new JObject(times.Select(time => new JProperty(time.Key, (long?)time.Value))),
            IDictionary map => new JObject(map.Keys.Cast<string>().Select(key => new JProperty(key, ToJson(map[key])))),
            _ => JToken.FromObject(value),
        };
    }
}
