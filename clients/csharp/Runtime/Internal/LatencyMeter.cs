#nullable enable
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Http;
using System.Threading;
using System.Threading.Tasks;
using Latencies = System.Collections.Generic.IReadOnlyDictionary<string, double?>;

namespace Lobbyd.Internal
{
    /// <summary>Times HTTP requests on other threads, so that the length of a frame does not count as distance.</summary>
    internal sealed class LatencyMeter
    {
        private readonly List<(Task<Latencies> Work, TaskCompletionSource<Latencies> Result)> running = new();
        private readonly Dispatcher dispatcher;

        public LatencyMeter(Dispatcher dispatcher) => this.dispatcher = dispatcher;

        public Task<Latencies> Start(IReadOnlyDictionary<string, string> urls, int samples, TimeSpan timeout)
        {
            var regions = new Dictionary<string, Uri>();
            foreach (var region in urls)
            {
                if (!Uri.TryCreate(region.Value, UriKind.Absolute, out var url) || url.Scheme is not ("http" or "https"))
                {
                    throw new ArgumentException($"The URL of {region.Key} is not an http:// or https:// URL: {region.Value}", nameof(urls));
                }
                regions[region.Key] = url;
            }
            var result = new TaskCompletionSource<Latencies>();
            running.Add((Task.Run(() => MeasureAsync(regions, samples, timeout)), result));
            return result.Task;
        }

        /// <summary>Hands finished measurements to the game's thread.</summary>
        public void Tick()
        {
            for (var i = running.Count - 1; i >= 0; i--)
            {
                if (!running[i].Work.IsCompleted) continue;
                Deliver(running[i].Work, running[i].Result);
                running.RemoveAt(i);
            }
        }

        public void Close(LobbyException error)
        {
            foreach (var (_, result) in running) dispatcher.Post(() => result.SetException(error));
            running.Clear();
        }

        private static async Task<Latencies> MeasureAsync(Dictionary<string, Uri> regions, int samples, TimeSpan timeout)
        {
            using var deadline = new CancellationTokenSource(timeout);
            var trips = regions.ToDictionary(region => region.Key, region => ShortestTripAsync(region.Value, samples, deadline.Token));
            await Task.WhenAll(trips.Values).ConfigureAwait(false);
            return trips.ToDictionary(region => region.Key, region => region.Value.Result);
        }

        private static async Task<double?> ShortestTripAsync(Uri url, int samples, CancellationToken deadline)
        {
            using var http = new HttpClient();
            var trips = new List<double?>();
            try
            {
                while (trips.Count <= samples)
                {
                    var trip = Stopwatch.StartNew();
                    using var answer = await http.GetAsync(url, HttpCompletionOption.ResponseHeadersRead, deadline).ConfigureAwait(false);
                    trips.Add(Math.Round(trip.Elapsed.TotalMilliseconds));
                    // Frees the connection for the next request.
                    using var body = await answer.Content.ReadAsStreamAsync().ConfigureAwait(false);
                    await body.CopyToAsync(Stream.Null, deadline).ConfigureAwait(false);
                }
            }
            catch (Exception error) when (error is HttpRequestException or WebException or IOException or OperationCanceledException)
            {
                // The trips that were made still count.
            }
            // The first also set up the connection.
            return trips.Skip(1).Min();
        }

        private void Deliver(Task<Latencies> work, TaskCompletionSource<Latencies> result) =>
            dispatcher.Post(() => Dispatcher.Try(() => result.SetResult(work.GetAwaiter().GetResult()), result.SetException));
    }
}
