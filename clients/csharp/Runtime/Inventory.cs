#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Lobbyd.Internal;
using Newtonsoft.Json.Linq;

namespace Lobbyd
{
    /// <summary>The player's items, kept from <c>item.list</c> and the <c>item.update</c>s around it.</summary>
    public sealed class Inventory : Subscription
    {
        internal const string Op = "item.list";

        // By item, the version of its last update on this socket. An update may overtake a list.
        private readonly Dictionary<string, long> updated = new();
        private readonly Action<Inventory> close;
        private Dictionary<string, long> counts = new();
        // The version of this socket's last list.
        private long listed;

        internal Inventory(Dispatcher dispatcher, Action<Inventory> close)
            : base(dispatcher) => this.close = close;

        /// <summary>Gives the new <see cref="Items"/>: when they first arrive, and on each change.</summary>
        public event Action<IReadOnlyDictionary<string, long>>? Changed;

        /// <summary>Counts by item, without zeros. A change replaces the dictionary, so an old one stays as it was.</summary>
        public IReadOnlyDictionary<string, long> Items { get; private set; } = new Dictionary<string, long>();

        /// <summary>Whether the first list has arrived, which tells an empty inventory from one that is still loading.</summary>
        public bool IsLoaded { get; private set; }

        /// <summary>0 for an item that the player does not have.</summary>
        public long Count(string item) => Items.GetValueOrDefault(item);

        /// <summary>Stops following the player's items. <see cref="Items"/> stays as it is.</summary>
        public void Close() => close(this);

        internal override void Accept(Request request, JObject reply)
        {
            var list = new InventoryReply(reply);
            var newer = counts.Where(entry => IsNewer(entry.Key, list.Version));
            counts = new Dictionary<string, long>(list.Items);
            foreach (var (item, count) in newer) counts[item] = count;
            listed = list.Version;
            IsLoaded = true;
            base.Accept(request, reply);
            Show();
        }

        // Versions start again after an erasure, so they count only within one socket.
        internal override void Suspend()
        {
            base.Suspend();
            listed = 0;
            updated.Clear();
        }

        internal void Receive(ItemUpdateEvent update)
        {
            if (update.Version <= listed) return;
            foreach (var (item, count) in update.Items)
            {
                if (IsNewer(item, update.Version)) continue;
                updated[item] = update.Version;
                counts[item] = count;
            }
            Show();
        }

        /// <summary>The player is now another user.</summary>
        internal void Clear()
        {
            counts.Clear();
            Show();
        }

        private bool IsNewer(string item, long version) => updated.GetValueOrDefault(item) > version;

        private void Show()
        {
            if (!IsLoaded) return;
            Items = counts.Where(entry => entry.Value > 0).ToDictionary(entry => entry.Key, entry => entry.Value);
            Dispatcher.Raise(Changed, Items);
        }
    }
}
