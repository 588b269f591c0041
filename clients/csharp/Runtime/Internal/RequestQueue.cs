#nullable enable
using System;
using System.Collections.Generic;

namespace Lobbyd.Internal
{
    /// <summary>Sends the game's requests, and repeats each until its outcome is known, without changing their order.</summary>
    internal sealed class RequestQueue
    {
        private const int MostInFlight = 16;
        // Later changes wait behind a retry, and the limit on new channels can last an hour.
        private const int LongestHoldUpMs = 5000;

        private readonly List<Request> requests = new();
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
            if (request.Topic == null) request.Deadline = clock.Now + patience;
            requests.Add(request);
        }

        public void Tick(Link? link)
        {
            var now = clock.Now;
            for (var i = 0; i < requests.Count;)
            {
                if (now >= requests[i].Deadline) Fail(requests[i], new(ClientErrorCode.Timeout, "no answer came in time"));
                else i++;
            }
            for (var i = 0; link != null && i < Math.Min(requests.Count, MostInFlight) && !MustWait(i); i++)
            {
                if (requests[i].Attempts.IsDue(now)) Send(link, requests[i]);
            }
        }

        public void SkipBackoff() => requests.ForEach(request => request.Attempts.Reset());

        public void FailAll(Predicate<Request> applies, LobbyException error) =>
            requests.FindAll(applies).ForEach(request => Fail(request, error));

        // Any request in flight may come back `unavailable`, and its retry would land behind those sent since.
        private bool MustWait(int index)
        {
            var request = requests[index];
            for (var i = 0; i < index; i++)
            {
                if (request.Changes || requests[i].Changes) return true;
                if (request.Topic != null && request.Topic == requests[i].Topic) return true;
            }
            return false;
        }

        private void Send(Link link, Request request)
        {
            request.Attempts.Begin();
            request.TimesSent++;
            link.Send(
                request.Op,
                request.Subscription?.FieldsToSend(request.Fields, isRestoring: false) ?? request.Fields,
                reply =>
                {
                    if (requests.Remove(request)) request.Succeed(reply);
                },
                error =>
                {
                    var isBriefLimit = error is { Code: ErrorCode.RateLimited, RetryAfterMs: <= LongestHoldUpMs };
                    var isPassing = error.IsOutcomeUnknown || (request.Topic != null && isBriefLimit);
                    if (isPassing) request.Attempts.Fail(clock.Now, error.RetryAfterMs);
                    else Fail(request, error);
                });
        }

        private void Fail(Request request, LobbyException error)
        {
            if (requests.Remove(request)) request.Fail(error);
        }
    }
}
