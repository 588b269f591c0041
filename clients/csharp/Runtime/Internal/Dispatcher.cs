#nullable enable
using System;
using System.Collections.Generic;

namespace Lobbyd.Internal
{
    /// <summary>Holds the game's code back until the library's state is whole, and contains its exceptions.</summary>
    internal sealed class Dispatcher
    {
        private readonly Queue<Action> calls = new();
        private bool isRunning;

        public event Action<Exception>? Error;

        public void Post(Action call) => calls.Enqueue(call);

        public void Raise(Action? handlers)
        {
            if (handlers == null) return;
            foreach (var handler in handlers.GetInvocationList()) Post((Action)handler);
        }

        public void Raise<T>(Action<T>? handlers, T value)
        {
            if (handlers == null) return;
            foreach (var handler in handlers.GetInvocationList()) Post(() => ((Action<T>)handler)(value));
        }

        public void Raise<T1, T2>(Action<T1, T2>? handlers, T1 first, T2 second)
        {
            if (handlers == null) return;
            foreach (var handler in handlers.GetInvocationList()) Post(() => ((Action<T1, T2>)handler)(first, second));
        }

        public void Report(Exception error) => Post(() => Try(() => (Error ?? Log)(error), Log));

        public void Run()
        {
            if (isRunning) return;
            isRunning = true;
            while (calls.TryDequeue(out var call)) Try(call, Report);
            isRunning = false;
        }

        public static void Try(Action call, Action<Exception> onError)
        {
            try
            {
                call();
            }
#pragma warning disable CA1031 // The game's code may throw anything.
            catch (Exception error)
#pragma warning restore CA1031
            {
                onError(error);
            }
        }

        private static void Log(Exception error)
        {
#if UNITY_2021_3_OR_NEWER
            UnityEngine.Debug.LogException(error);
#else
            Console.Error.WriteLine(error);
#endif
        }
    }
}
