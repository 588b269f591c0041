#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Lobbyd.Internal;

namespace Lobbyd
{
    /// <summary>Whichever guild the player is in, with its members, kept from a snapshot and its deltas.</summary>
    public sealed class GuildRoster : Subscription
    {
        internal const string Op = "guild.watch";

        private static readonly string[] RoleOrder = { GuildRole.Leader, GuildRole.Officer, GuildRole.Member };

        private readonly Action<GuildRoster> close;

        internal GuildRoster(Dispatcher dispatcher, Action<GuildRoster> close)
            : base(dispatcher) => this.close = close;

        /// <summary>Gives the new <see cref="Members"/>: when they first arrive, and on each change to them or to <see cref="Guild"/>.</summary>
        public event Action<IReadOnlyList<GuildMember>>? Changed;

        /// <summary>Null while the player is in no guild.</summary>
        public Guild? Guild { get; private set; }

        /// <summary>The leader, the officers and then the others, each in the order in which they joined. A change replaces the list.</summary>
        public IReadOnlyList<GuildMember> Members { get; private set; } = Array.Empty<GuildMember>();

        /// <summary>Whether the first snapshot has arrived, which tells a player with no guild from one whose guild is still loading.</summary>
        public bool IsLoaded { get; private set; }

        /// <summary>Stops following the guild. <see cref="Guild"/> and <see cref="Members"/> stay as they are.</summary>
        public void Close() => close(this);

        internal void Receive(GuildSnapshotEvent snapshot)
        {
            IsLoaded = true;
            Show(snapshot.Guild, snapshot.Members);
        }

        internal void Receive(GuildDeltaEvent delta) =>
            Show(delta.Guild ?? Guild, Window.Patch(Members, delta.Upsert, delta.Remove, member => member.Id));

        /// <summary>The player is now another user.</summary>
        internal void Clear()
        {
            if (IsLoaded) Show(null, Array.Empty<GuildMember>());
        }

        private void Show(Guild? guild, IEnumerable<GuildMember> members)
        {
            Guild = guild;
            Members = members
                .OrderBy(member => Array.IndexOf(RoleOrder, member.Role))
                .ThenBy(member => member.Joined)
                .ThenBy(member => member.Id, StringComparer.Ordinal)
                .ToArray();
            Dispatcher.Raise(Changed, Members);
        }
    }
}
