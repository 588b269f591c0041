#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Lobbyd.Internal;

namespace Lobbyd
{
    /// <summary>The live first page of a bucket's rooms.</summary>
    public sealed class RoomList : Subscription
    {
        internal RoomList(Dispatcher dispatcher, string bucket)
            : base(dispatcher) => Bucket = bucket;

        /// <summary>Gives the new <see cref="Rooms"/>: when they first arrive, and on each change.</summary>
        public event Action<IReadOnlyList<Listing>>? Changed;

        /// <summary>Such as <c>casual</c>.</summary>
        public string Bucket { get; }

        /// <summary>Best first. A change replaces the list, so an old one stays as it was.</summary>
        public IReadOnlyList<Listing> Rooms { get; private set; } = Array.Empty<Listing>();

        internal void Receive(LobbySnapshotEvent snapshot) => Show(snapshot.Rooms);

        internal void Receive(LobbyDeltaEvent delta) =>
            Show(Window.Patch(Rooms, delta.Upsert, delta.Remove, room => room.Id)
                .OrderByDescending(room => room.Score)
                .ThenByDescending(room => room.Id, StringComparer.Ordinal)
                .ToArray());

        private void Show(IReadOnlyList<Listing> rooms)
        {
            Rooms = rooms;
            Dispatcher.Raise(Changed, rooms);
        }
    }
}
