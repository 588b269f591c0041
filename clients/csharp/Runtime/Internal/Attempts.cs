#nullable enable
using System;
using System.Security.Cryptography;

namespace Lobbyd.Internal
{
    /// <summary>Says when to try something again: one attempt at a time, with jittered backoff.</summary>
    internal sealed class Attempts
    {
        private const int FirstMs = 250;
        private const int LongestMs = 5000;

        private int ceilingMs = FirstMs;
        private TimeSpan notBefore;

        public bool IsUnderWay { get; private set; }

        public bool IsDue(TimeSpan now) => !IsUnderWay && now >= notBefore;

        public void Begin() => IsUnderWay = true;

        public void Fail(TimeSpan now, long? retryAfterMs = null)
        {
            // System.Random may be seeded by the time, which all the clients of a dead node share.
            var jitteredMs = RandomNumberGenerator.GetInt32(ceilingMs / 2, ceilingMs);
            notBefore = now + TimeSpan.FromMilliseconds(jitteredMs + (retryAfterMs ?? 0));
            ceilingMs = Math.Min(LongestMs, ceilingMs * 2);
            IsUnderWay = false;
        }

        public void Reset()
        {
            ceilingMs = FirstMs;
            notBefore = TimeSpan.Zero;
            IsUnderWay = false;
        }
    }
}
