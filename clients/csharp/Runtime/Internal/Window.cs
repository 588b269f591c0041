#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Lobbyd.Internal
{
    /// <summary>The top of a ranking, as the room list and a board receive it.</summary>
    internal static class Window
    {
        /// <summary>The rows after a delta, unsorted.</summary>
        public static IEnumerable<T> Patch<T>(IEnumerable<T> rows, IReadOnlyList<T> upsert, IEnumerable<string> remove, Func<T, string> idOf)
        {
            var stale = new HashSet<string>(remove.Concat(upsert.Select(idOf)));
            return rows.Where(row => !stale.Contains(idOf(row))).Concat(upsert);
        }
    }
}
