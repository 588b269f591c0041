#nullable enable
using System;
using System.Diagnostics;
using System.Threading.Tasks;
using Lobbyd.Internal;
using Newtonsoft.Json.Linq;

namespace Lobbyd
{
    /// <summary>An estimate of the server's time. It sends nothing until it is first used.</summary>
    public sealed class ServerClock
    {
        private const int Samples = 5;
        private const double RefreshMs = 30_000;
        private const double RetryMs = 1000;
        // A larger correction is made at once.
        private const double LargestSlewMs = 1000;
        // A smaller one makes the clock run this much faster or slower until it is made.
        private const double SlewRate = 0.1;

        private readonly Stopwatch local = Stopwatch.StartNew();
        private readonly Dispatcher dispatcher;
        private bool isUsed;
        private double? roundTripMs;
        // The server's time less the local one.
        private double offsetMs = DateTimeOffset.UtcNow.ToUnixTimeMilliseconds();
        // How far ahead of the estimate the clock was when that was made.
        private double errorMs;
        private double correctedAt;
        private double dueAt;
        private Link? measuredOn;
        private bool isPinging;
        private int pingsLeft;
        private (double TripMs, double OffsetMs)? best;
        private TaskCompletionSource<bool>? synced;
        private LobbyException? closed;

        internal ServerClock(Dispatcher dispatcher) => this.dispatcher = dispatcher;

        /// <summary>The server's time in Unix milliseconds. Before the first measurement it is the device's.</summary>
        public double NowMs
        {
            get
            {
                isUsed = true;
                return At(LocalMs);
            }
        }

        /// <summary>The shortest round trip of the latest measurement, or null before the first.</summary>
        public double? RoundTripMs
        {
            get
            {
                isUsed = true;
                return roundTripMs;
            }
        }

        private double LocalMs => local.Elapsed.TotalMilliseconds;

        /// <summary>Measures now, or once the client is online. Fails if the client closes first.</summary>
        public Task SyncAsync()
        {
            if (closed != null) return Task.FromException(closed);
            isUsed = true;
            dueAt = 0;
            return (synced ??= new()).Task;
        }

        /// <summary>Pings go straight to the socket, since a wait in the queue would count as distance.</summary>
        internal void Tick(Link link)
        {
            if (!isUsed) return;
            if (link != measuredOn || (pingsLeft == 0 && LocalMs >= dueAt))
            {
                (measuredOn, pingsLeft, isPinging, best) = (link, Samples, false, null);
            }
            if (pingsLeft == 0 || isPinging) return;
            isPinging = true;
            var sentAt = LocalMs;
            link.Send("ping", new JObject(), pong => Sample(sentAt, (long?)pong["ts"]), _ => Sample(sentAt, null));
        }

        internal void Open() => closed = null;

        internal void Close(LobbyException error)
        {
            closed = error;
            if (synced is { } waiting) dispatcher.Post(() => waiting.SetException(error));
            synced = null;
        }

        private void Sample(double sentAt, long? serverMs)
        {
            var tripMs = LocalMs - sentAt;
            // The shortest trip leaves the least doubt about when the server read its clock.
            if (serverMs is { } ts && (best == null || tripMs < best.Value.TripMs)) best = (tripMs, ts - sentAt - (tripMs / 2));
            isPinging = false;
            if (--pingsLeft > 0) return;
            dueAt = LocalMs + (best == null ? RetryMs : RefreshMs);
            if (best is { } sample) Correct(sample.TripMs, sample.OffsetMs);
        }

        private void Correct(double newTripMs, double newOffsetMs)
        {
            var now = LocalMs;
            var aheadMs = At(now) - now - newOffsetMs;
            errorMs = roundTripMs != null && Math.Abs(aheadMs) <= LargestSlewMs ? aheadMs : 0;
            (correctedAt, offsetMs, roundTripMs) = (now, newOffsetMs, newTripMs);
            if (synced is { } waiting) dispatcher.Post(() => waiting.SetResult(true));
            synced = null;
        }

        private double At(double localMs)
        {
            var leftMs = Math.Abs(errorMs) - ((localMs - correctedAt) * SlewRate);
            return localMs + offsetMs + (Math.Sign(errorMs) * Math.Max(0, leftMs));
        }
    }
}
