#nullable enable
using System;
using Newtonsoft.Json.Linq;

namespace Lobbyd
{
    public sealed partial class LobbyClient
    {
        /// <summary>Gives the new <see cref="GuildId"/>.</summary>
        public event Action<string?>? GuildChanged;

        /// <summary>The id of the player's guild, whose chat is the channel <c>guild:&lt;id&gt;</c>.</summary>
        public string? GuildId { get; private set; }

        /// <summary>Keeps the player's guild and its members. Until it is closed, calling this again gives the same object.</summary>
        public GuildRoster WatchGuild() => (GuildRoster)Subscribe(GuildRoster.Op, new JObject());

        private void ForwardGuild()
        {
            router.GuildUpdated += ShowGuild;
            subscriptions.RosterClosed += () => Subscribe("guild.unwatch", new JObject());
        }

        private void ShowGuild(string? id)
        {
            if (GuildId == id) return;
            GuildId = id;
            dispatcher.Raise(GuildChanged, id);
        }
    }
}
