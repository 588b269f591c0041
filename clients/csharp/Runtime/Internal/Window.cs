#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Lobbyd.Internal
{
    /// <summary>Rows that are kept from a snapshot and its deltas.</summary>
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
