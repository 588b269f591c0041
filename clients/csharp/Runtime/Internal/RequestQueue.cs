#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Newtonsoft.Json.Linq;

namespace Lobbyd.Internal
{
    /// <summary>Sends the game's requests, and repeats each until its outcome is known, without changing their order.</summary>
    internal sealed class RequestQueue
    {
        private const int MostInFlight = 16;
        // A channel's requests wait behind its join, and the limit on new channels can last an hour.
        private const int LongestHoldUpMs = 5000;
        // A signal that cannot be sent sooner is dropped.
        private static readonly TimeSpan SignalLife = TimeSpan.FromSeconds(1);

        private readonly List<Request> requests = new();
        // Topics. They are kept between ticks only to spare the garbage collector.
        private readonly HashSet<string?> busy = new();
        private readonly HashSet<string?> stalled = new();
        private readonly Clock clock;
        private readonly TimeSpan patience;

        public RequestQueue(Clock clock, TimeSpan patience)
        {
            this.clock = clock;
            this.patience = patience;
        }

        public void Add(Request request)
        {
            // A join or a watch is as good late as early, and has no nonce to outlive.
            if (request.Topic == null) request.Deadline = clock.Now + (request.IsSignal ? SignalLife : patience);
            requests.Add(request);
        }

        /// <summary>Ahead of all that waits, and with no deadline.</summary>
        public void AddFirst(Request request) => requests.Insert(0, request);

        /// <summary>The request gets no outcome.</summary>
        public void Remove(Request request) => requests.Remove(request);

        public void Tick(Link? link)
        {
            var now = clock.Now;
            for (var i = 0; i < requests.Count;)
            {
                var request = requests[i];
                var isLate = now >= request.Deadline;
                if (request.IsSignal && !request.Attempts.IsUnderWay && (isLate || link == null)) Drop(request);
                else if (!request.IsSignal && isLate) Fail(request, new(ClientErrorCode.Timeout, "no answer came in time"));
                else i++;
            }
            if (link != null && requests.Count > 0) SendDue(link, now);
        }

        public bool Has(string op) => requests.Exists(request => request.Op == op);

        public bool HasTried(string op) => requests.Exists(request => request.Op == op && request.TimesSent > 0);

        public void SkipBackoff() => requests.ForEach(request => request.Attempts.Reset());

        public void FailAll(Predicate<Request> applies, LobbyException error) =>
            requests.FindAll(applies).ForEach(request => Fail(request, error));

        // Reads are pipelined. A change goes alone, and a topic has one request under way, because any request may
        // come back `unavailable`. A stalled read, join or watch holds up only the requests for its own topic.
        private void SendDue(Link link, TimeSpan now)
        {
            busy.Clear();
            stalled.Clear();
            var inFlight = requests.Count(request => request.Attempts.IsUnderWay);
            foreach (var request in requests)
            {
                var topic = request.Topic;
                if (stalled.Count == 0 || !stalled.Contains(topic ?? Topics.Of("chat.join", request.Fields)))
                {
                    if (request.Changes ? busy.Count > 0 : topic != null && busy.Contains(topic)) return;
                    if (request.Attempts.IsDue(now))
                    {
                        if (inFlight++ >= MostInFlight) return;
                        Send(link, request);
                    }
                    if (!request.IsStalled) busy.Add(topic);
                    else if (topic != null) stalled.Add(topic);
                }
                if (request.Changes) return;
            }
        }

        private void Send(Link link, Request request)
        {
            request.Attempts.Begin();
            request.TimesSent++;
            link.Send(
                request.Op,
                request.Subscription?.FieldsToSend(request.Fields) ?? request.Fields,
                reply =>
                {
                    if (requests.Remove(request)) request.Succeed(reply);
                },
                error =>
                {
                    var isBriefLimit = error is { Code: ErrorCode.RateLimited, RetryAfterMs: <= LongestHoldUpMs };
                    var isPassing = error.IsOutcomeUnknown || (request.Topic != null && isBriefLimit);
                    request.IsStalled |= error.Code != ClientErrorCode.Disconnected;
                    if (!isPassing) Fail(request, error);
                    else if (request.IsSignal) Drop(request);
                    else request.Attempts.Fail(clock.Now, error.RetryAfterMs);
                });
        }

        private void Drop(Request signal)
        {
            if (requests.Remove(signal)) signal.Succeed(new JObject());
        }

        private void Fail(Request request, LobbyException error)
        {
            if (requests.Remove(request)) request.Fail(error);
        }
    }
}
