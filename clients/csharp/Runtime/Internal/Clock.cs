#nullable enable
using System;
using System.Diagnostics;

namespace Lobbyd.Internal
{
    /// <summary>Time that never goes back, and that counts a device's sleep, through which nonces age too.</summary>
    internal sealed class Clock
    {
        private static readonly TimeSpan ShortestSleep = TimeSpan.FromSeconds(1);

        private readonly Stopwatch awake = Stopwatch.StartNew();
        private DateTime wallAtStart = DateTime.UtcNow;
        private TimeSpan slept;

        public TimeSpan Now
        {
            get
            {
                var elapsed = awake.Elapsed;
                var start = DateTime.UtcNow - elapsed;
                if (start - wallAtStart > ShortestSleep) slept += start - wallAtStart;
                wallAtStart = start;
                return elapsed + slept;
            }
        }
    }
}
