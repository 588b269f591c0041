#nullable enable
using System.Collections.Generic;
using Newtonsoft.Json.Linq;

namespace Lobbyd.Internal
{
    /// <summary>The latest results of matches. The server may send one twice.</summary>
    internal sealed class Results
    {
        private const int Kept = 16;

        private readonly Queue<string> seen = new();

        public bool IsRepeat(JObject result)
        {
            var key = $"{result["match"]} {result["reason"]} {Wire.Print(result["result"] ?? JValue.CreateNull())}";
            if (seen.Contains(key)) return true;
            if (seen.Count == Kept) seen.Dequeue();
            seen.Enqueue(key);
            return false;
        }
    }
}
