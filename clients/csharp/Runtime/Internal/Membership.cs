#nullable enable
using System;

namespace Lobbyd.Internal
{
    /// <summary>The player's party, or their entry in a queue.</summary>
    internal sealed class Membership<T>
        where T : class
    {
        private readonly Func<T, (string Id, long Version)> identify;

        public Membership(Func<T, (string Id, long Version)> identify) => this.identify = identify;

        public event Action<T?>? Changed;

        public event Action<string>? Ended;

        public T? Current { get; private set; }

        /// <summary>Takes the server's word at a login. The reason is for the one before, if that has ended.</summary>
        public void Replace(T? value, string reason)
        {
            if (!Holds(value)) End(reason);
            if (value != null) Set(value);
        }

        public void Show(T value)
        {
            if (!Holds(value) || identify(value).Version > identify(Current!).Version) Set(value);
        }

        public void End(string reason)
        {
            if (Current == null) return;
            Ended?.Invoke(reason);
            Set(null);
        }

        public void Clear()
        {
            if (Current != null) Set(null);
        }

        public bool Holds(T? value) => value != null && Current != null && identify(value).Id == identify(Current).Id;

        private void Set(T? value)
        {
            Current = value;
            Changed?.Invoke(value);
        }
    }
}
