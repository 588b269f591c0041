#nullable enable
using System;
using System.Collections.Generic;
using System.Threading.Tasks;
using Lobbyd.Internal;

namespace Lobbyd
{
    public sealed partial class LobbyClient
    {
        /// <summary>The reason for a party or an entry that ended while the client was offline.</summary>
        public const string Away = "away";

        private readonly Matchmaking matchmaking = new();
        private readonly LatencyMeter latencyMeter;

        /// <summary>Gives the new <see cref="Party"/>.</summary>
        public event Action<Party?>? PartyChanged;

        /// <summary>Gives a <see cref="LeaveReason"/>, or <see cref="Away"/>.</summary>
        public event Action<string>? PartyLeft;

        /// <summary>Gives the new <see cref="Entry"/>.</summary>
        public event Action<QueueEntry?>? EntryChanged;

        /// <summary>Gives a <see cref="QueueOutcome"/>, or <see cref="Away"/>.</summary>
        public event Action<string>? QueueLeft;

        /// <summary>The party that the player is in.</summary>
        public Party? Party => matchmaking.Party.Current;

        /// <summary>The player's entry in a queue, with any match on offer.</summary>
        public QueueEntry? Entry => matchmaking.Entry.Current;

        /// <summary>
        /// The shortest round trip to each region's HTTP URL in milliseconds, or null if it did not answer. Pass the
        /// result as the <c>Latency</c> of <see cref="QueueJoinAsync"/> or <see cref="PartySetMemberAsync"/>.
        /// </summary>
        /// <param name="urls">By region.</param>
        /// <param name="samples">How many round trips are timed for each region.</param>
        /// <param name="timeout">How long the whole measurement may take; 3 s by default.</param>
        /// <exception cref="ArgumentException">A URL does not begin with http:// or https://.</exception>
        public Task<IReadOnlyDictionary<string, double?>> MeasureLatencyAsync(IReadOnlyDictionary<string, string> urls, int samples = 4, TimeSpan? timeout = null)
        {
            CheckThread();
            return latencyMeter.Start(urls, samples, timeout ?? TimeSpan.FromSeconds(3));
        }

        private void ForwardMatchmaking()
        {
            matchmaking.Party.Changed += party => dispatcher.Raise(PartyChanged, party);
            matchmaking.Party.Ended += reason => dispatcher.Raise(PartyLeft, reason);
            matchmaking.Entry.Changed += entry => dispatcher.Raise(EntryChanged, entry);
            matchmaking.Entry.Ended += reason => dispatcher.Raise(QueueLeft, reason);
        }
    }
}
