#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Lobbyd.Internal;

namespace Lobbyd
{
    /// <summary>The live top of a board.</summary>
    public sealed class Leaderboard : Subscription
    {
        internal Leaderboard(Dispatcher dispatcher, string board)
            : base(dispatcher) => Board = board;

        /// <summary>Gives the new <see cref="Rows"/>: when they first arrive, and on each change.</summary>
        public event Action<IReadOnlyList<BoardEntry>>? Changed;

        /// <summary>Such as <c>wins</c>.</summary>
        public string Board { get; }

        /// <summary>The period that <see cref="Rows"/> are of, or null until they arrive.</summary>
        public BoardPeriod? Period { get; private set; }

        /// <summary>Best first. A change replaces the list, so an old one stays as it was.</summary>
        public IReadOnlyList<BoardEntry> Rows { get; private set; } = Array.Empty<BoardEntry>();

        internal void Receive(BoardSnapshotEvent snapshot)
        {
            Period = snapshot.Period;
            Show(snapshot.Entries);
        }

        internal void Receive(BoardDeltaEvent delta) =>
            Show(Window.Patch(Rows, delta.Upsert, delta.Remove, row => row.User).OrderBy(Place).ToArray());

        private static long Place(BoardEntry row) => row.Position ?? row.Rank;

        private void Show(IReadOnlyList<BoardEntry> rows)
        {
            Rows = rows;
            Dispatcher.Raise(Changed, rows);
        }
    }
}
