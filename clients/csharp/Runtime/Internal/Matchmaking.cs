#nullable enable
using System;
using Newtonsoft.Json.Linq;

namespace Lobbyd.Internal
{
    /// <summary>The player's party and queue entry, from hello, events and replies.</summary>
    internal sealed class Matchmaking
    {
        public Membership<Party> Party { get; } = new(party => (party.Id, party.Version));

        public Membership<QueueEntry> Entry { get; } = new(entry => ($"{entry.Queue} {entry.Since}", entry.Version));

        /// <summary>The callback says whether an op is sent and unanswered.</summary>
        public void Welcome(WelcomeReply welcome, Func<string, bool> hasTried)
        {
            string Why(string leave) => hasTried(leave) ? LeaveReason.Left : LobbyClient.Away;

            var isMatched = welcome.Room?.Bucket == "queue:" + Entry.Current?.Queue;
            Party.Replace(welcome.Party, Why("party.leave"));
            Entry.Replace(welcome.Entry, isMatched ? QueueOutcome.Matched : Why("queue.leave"));
        }

        public void Receive(Received received)
        {
            switch (received)
            {
                case PartyStateEvent state: Party.Show(state.Party); break;
                case PartyLeftEvent left when left.Party == Party.Current?.Id: Party.End(left.Reason); break;
                case QueueStateEvent state: Entry.Show(state.Entry); break;
                case QueueLeftEvent left when left.Queue == Entry.Current?.Queue: Entry.End(left.Reason); break;
            }
        }

        /// <summary>A reply may come before its event, and the game expects to see its change after the await.</summary>
        public void Receive(Request request, JObject reply)
        {
            // After a repeat, the party or entry may be a later one.
            if (request is { Op: "party.leave", TimesSent: 1 }) Party.End(LeaveReason.Left);
            if (request is { Op: "queue.leave", TimesSent: 1 }) Entry.End(QueueOutcome.Left);
            if (request.Op == "queue.join" && reply["entry"] is JObject entry) Entry.Show(new QueueEntry(entry));
            if (reply["party"] is not JObject json) return;
            var party = new Party(json);
            if (request.Op is "party.create" or "party.join" || Party.Holds(party)) Party.Show(party);
        }

        public void Clear()
        {
            Party.Clear();
            Entry.Clear();
        }
    }
}
