using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading.Tasks;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace Lobbyd.Testing
{
    /// <summary>Plays the game's part. It ends the process if the library calls it on another thread.</summary>
    internal sealed class Driver : IDisposable
    {
        private readonly int gameThread = Environment.CurrentManagedThreadId;
        private readonly Stack<TaskCompletionSource<string>> wantedTokens = new();
        private readonly TextWriter output;
        private LobbyClient? client;
        private BridgedSocket? socket;
        private Inventory? inventory;
        private GuildRoster? roster;
        private bool throwsOnNextMessage;

        public Driver(TextWriter output) => this.output = output;

        private LobbyClient Client => client ?? throw new InvalidOperationException("connect comes first");

        public void Poll() => client?.Poll();

        public void Dispose() => client?.Close();

        public void Obey(JObject order)
        {
            switch ((string?)order["do"])
            {
                case "connect": Connect(order); break;
                case "token": GiveToken((string)order["token"]!); break;
                case "join": Join((string)order["channel"]!); break;
                case "watch": Watch((string)order["bucket"]!); break;
                case "watch_board": WatchBoard((string)order["board"]!, (int?)order["limit"]); break;
                case "watch_items": WatchItems(); break;
                case "close_items": inventory?.Close(); break;
                case "watch_guild": WatchGuild(); break;
                case "close_guild": roster?.Close(); break;
                case "call": Call(order["id"]!, (string)order["op"]!, order["fields"] ?? new JObject()); break;
                case "link": Link(order["id"]!, (string)order["token"]!); break;
                case "relay": Relay(order); break;
                case "share": Share(order["id"]!, (JObject)order["values"]!, (JObject?)order["expect"]); break;
                case "sync": Sync(order["id"]!); break;
                case "measure": Measure(order); break;
                case "throw": throwsOnNextMessage = true; break;
                case "close": Client.Close(); break;
                case "socket": socket?.Obey(order); break;
                default: throw new InvalidOperationException($"unknown order: {order}");
            }
        }

        private static void Fail(object why)
        {
            Console.Error.WriteLine(why);
            Environment.Exit(1);
        }

        private static object Describe(LobbyException error) => new
        {
            code = error.Code,
            message = error.Message,
            reason = error.Reason,
            field = error.Field,
            user = Reflected.CheckedJson(error.User),
            sanction = Reflected.CheckedJson(error.Sanction),
            retry_after_ms = error.RetryAfterMs,
            op = error.Op,
        };

        private void Connect(JObject order)
        {
            var options = new LobbyOptions();
            if ((long?)order["silence_ms"] is { } silence) options.Silence = TimeSpan.FromMilliseconds(silence);
            if ((long?)order["deadline_ms"] is { } deadline) options.RequestDeadline = TimeSpan.FromMilliseconds(deadline);
            if ((long?)order["token_ms"] is { } wait) options.TokenTimeout = TimeSpan.FromMilliseconds(wait);
            if ((bool?)order["bridged"] == true) options.OpenSocket = url => socket = new BridgedSocket(url, Say);
            client = new LobbyClient((string)order["url"]!, options);
            client.StateChanged += state => Say(new { saw = "state", state = state.ToString().ToLowerInvariant(), user = Client.User?.Id });
            client.RoomChanged += room => Say(new { saw = "room", room = Reflected.CheckedJson(room), host = Client.IsHost, spectator = Client.IsSpectator });
            client.PartyChanged += party => Say(new { saw = "party", party = Reflected.CheckedJson(party) });
            client.PartyLeft += reason => Say(new { saw = "party_left", reason });
            client.EntryChanged += entry => Say(new { saw = "entry", entry = Reflected.CheckedJson(entry) });
            client.QueueLeft += reason => Say(new { saw = "queue_left", reason });
            client.MatchStarted += ticket => Say(new { saw = "ticket", address = ticket.Address });
            client.Events.ChatGap += gap => Say(new { saw = "gap", channel = gap.Channel, reason = gap.Reason });
            client.Events.ChatMessage += ShowMessage;
            client.Events.MatchResult += ended => Say(new { saw = "match_result", result = ended.Result, reason = ended.Reason, ratings = Reflected.CheckedJson(ended)!["ratings"] });
            client.Events.MailUpdate += _ => Say(new { saw = "hint", ev = "mail.update" });
            client.Events.QuestUpdate += _ => Say(new { saw = "hint", ev = "quest.update" });
            client.Events.TradeUpdate += _ => Say(new { saw = "hint", ev = "trade.update" });
            client.GuildChanged += guild => Say(new { saw = "guild", guild });
            client.Events.InboxItem += item =>
            {
                if (item.Guild is { } guild) Say(new { saw = "invited", guild = guild.Id, name = guild.Name });
            };
            client.Relay.Message += (from, data) => Say(new { saw = "relay", from, data });
            client.Relay.Bytes += (from, bytes) => Say(new { saw = "relay", from, bytes = Convert.ToHexString(bytes).ToLowerInvariant() });
            client.Relay.Gap += from => Say(new { saw = "relay_gap", from });
            client.Relay.Refused += error => Say(new { saw = "relay_refused", code = error.Code });
            client.Shared.Changed += keys => Say(new { saw = "shared", keys, values = SharedValues(), round = Client.Shared.Get("round", -1) });
            client.Error += error =>
            {
                if (error is LobbyException known) Say(new { saw = "error", code = known.Code, message = known.Message, error = Describe(known) });
                else if (error is not NotImplementedException) Fail(error);
            };
            if ((string?)order["guest"] is { } name) client.ConnectAsGuest(name);
            else client.Connect(AskForToken);
        }

        private Task<string> AskForToken()
        {
            var token = new TaskCompletionSource<string>();
            wantedTokens.Push(token);
            Say(new { saw = "need_token" });
            return token.Task;
        }

        // On another thread, as an HTTP client would.
        private void GiveToken(string token)
        {
            var wanted = wantedTokens.Pop();
            _ = Task.Run(() => wanted.SetResult(token));
        }

        private void Join(string name)
        {
            var channel = Client.Join(name);
            channel.Subscribed += SayJoined;
            channel.Ended += reason => Say(new { saw = "channel_left", channel = name, reason });

            void SayJoined()
            {
                channel.Subscribed -= SayJoined;
                Say(new { saw = "joined", channel = name });
            }
        }

        private void Watch(string bucket) =>
            Client.Watch(bucket).Changed += rooms => Say(new { saw = "list", bucket, rooms = rooms.Select(Reflected.CheckedJson) });

        private void WatchBoard(string board, int? limit)
        {
            var top = Client.WatchBoard(board, limit);
            top.Changed += rows => Say(new { saw = "board", board, period = top.Period?.Id, rows = rows.Select(Reflected.CheckedJson) });
        }

        private void WatchItems()
        {
            inventory = Client.WatchInventory();
            inventory.Ended += reason => Say(new { saw = "items_refused", reason });
            inventory.Changed += items => Say(new { saw = "items", items, gold = inventory.Count("gold") });
        }

        private void WatchGuild()
        {
            roster = Client.WatchGuild();
            roster.Ended += reason => Say(new { saw = "roster_refused", reason });
            roster.Changed += members => Say(new { saw = "roster", guild = Reflected.CheckedJson(roster.Guild), members = members.Select(Reflected.CheckedJson) });
        }

        private void ShowMessage(ChatMessage message)
        {
            // As text, since JavaScript would round a 64-bit integer.
            var data = message.Data?.ToString(Formatting.None);
            Say(new { saw = "message", channel = message.Channel, seq = message.Seq, text = message.Text, data });
            if (!throwsOnNextMessage) return;
            throwsOnNextMessage = false;
            throw new NotImplementedException("a bug in the game");
        }

        // Void, so that any other exception ends the process.
        private async void Call(JToken id, string op, JToken fields)
        {
            try
            {
                Say(new { saw = "result", id, ok = await Reflected.CallAsync(Client, op, fields), moderator = Client.IsModerator });
            }
            catch (LobbyException error)
            {
                Say(new { saw = "result", id, error = Describe(error) });
            }
        }

        private async void Link(JToken id, string token) =>
            Say(new { saw = "result", id, ok = Reflected.CheckedJson(await Client.LinkAsync(new(token), AskForToken)) });

        private void Relay(JObject order)
        {
            var to = order["to"] switch
            {
                null => null,
                JArray ids => RelayAudience.Members(ids.Select(id => (string)id!).ToArray()),
                var name => (string?)name == "host" ? RelayAudience.Host : RelayAudience.Team,
            };
            var bytes = (string?)order["bytes"] is { } hex ? Convert.FromHexString(hex) : null;
            var sent = 0;
            while (sent < ((int?)order["times"] ?? 1) && (bytes == null ? Client.Relay.Send(order["data"], to) : Client.Relay.SendBytes(bytes, to))) sent++;
            Say(new { saw = "result", id = order["id"], sent });
        }

        private async void Share(JToken id, JObject values, JObject? expect)
        {
            try
            {
                await Client.Shared.SetAsync(values, expect);
                Say(new { saw = "result", id, version = Client.Shared.Version, values = SharedValues() });
            }
            catch (LobbyException error)
            {
                Say(new { saw = "result", id, error = Describe(error) });
            }
        }

        private Dictionary<string, JToken?> SharedValues() => Client.Shared.Keys.ToDictionary(key => key, key => Client.Shared[key]);

        private async void Sync(JToken id)
        {
            await Client.Clock.SyncAsync();
            Say(new { saw = "result", id, now = Client.Clock.NowMs, round_trip = Client.Clock.RoundTripMs });
        }

        private async void Measure(JObject order)
        {
            var urls = order["urls"]!.ToObject<Dictionary<string, string>>()!;
            var latency = await Client.MeasureLatencyAsync(urls, (int)order["samples"]!, TimeSpan.FromMilliseconds((int)order["timeout_ms"]!));
            Say(new { saw = "result", id = order["id"], latency });
        }

        private void Say(object report)
        {
            var line = JsonConvert.SerializeObject(report);
            if (Environment.CurrentManagedThreadId != gameThread) Fail($"Not on the game's thread: {line}");
            output.WriteLine(line);
        }
    }
}
