#nullable enable
using System;
using System.Linq;
using System.Text;
using System.Threading.Tasks;
using Lobbyd.Internal;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace Lobbyd
{
    /// <summary>
    /// A player's connection to lobbyd. Call <see cref="Poll"/> every frame: events are raised and tasks
    /// complete inside it. Use the client only from the thread that connected it.
    /// </summary>
    public sealed partial class LobbyClient : IDisposable
    {
        // Catching up is spread over several frames of the game.
        private const int MostFramesPerPoll = 256;
        // The server's 32 KiB, less the id and op. It would close the socket at each retry of a longer request.
        private const int MostRequestBytes = (32 * 1024) - 64;

        private readonly Clock clock = new();
        private readonly Dispatcher dispatcher = new();
        private readonly Seat seat = new();
        private readonly Uri url;
        private readonly LobbyOptions options;
        private readonly RequestQueue requests;
        private readonly Subscriptions subscriptions;
        private readonly LastLocation lastLocation;
        private readonly EventRouter router;
        private Connection? connection;
        private TokenRefresher? refresher;
        private int? gameThread;
        private bool hasClosed;

        /// <summary>Joins, watches and requests made before connecting wait for the login.</summary>
        public LobbyClient(string url, LobbyOptions? options = null)
        {
            this.url = new Uri(url);
            if (this.url.Scheme is not ("ws" or "wss")) throw new ArgumentException("Use ws:// or wss://.", nameof(url));
            this.options = (options ?? new LobbyOptions()).CheckedCopy();
            requests = new RequestQueue(clock, this.options.RequestDeadline);
            subscriptions = new Subscriptions(clock, dispatcher);
            lastLocation = new LastLocation(requests, dispatcher);
            Relay = new Relay(OnlineLink, dispatcher);
            Shared = new SharedState(fields => Call("shared.set", fields, changes: true, reply => (long)reply["version"]!), dispatcher);
            Clock = new ServerClock(dispatcher);
            latencyMeter = new LatencyMeter(dispatcher);
            router = new EventRouter(subscriptions, seat, matchmaking, Relay, Shared, Events, dispatcher);
            subscriptions.PresenceRestored += router.RoutePresence;
            seat.Changed += room => dispatcher.Raise(RoomChanged, room);
            seat.Changed += room => Shared.Enter(room?.Id);
            seat.MatchStarted += ticket => dispatcher.Raise(MatchStarted, ticket);
            ForwardMatchmaking();
            ForwardGuild();
        }

        /// <summary>Gives the new <see cref="State"/>.</summary>
        public event Action<ConnectionState>? StateChanged;

        /// <summary>Gives the new <see cref="Room"/>.</summary>
        public event Action<Room?>? RoomChanged;

        /// <summary>Gives the ticket once for each match, also for one that began while the client was away. A relayed match has none.</summary>
        public event Action<Ticket>? MatchStarted;

        /// <summary>The player is now another user, as when a guest has linked an account or lost their session. Gives the new one.</summary>
        public event Action<User>? UserReplaced;

        /// <summary>
        /// What has no task to fail: an exception in a handler or the token callback, a failed attempt to
        /// connect, or a refused login, refresh, join or watch. Without a handler it is logged.
        /// </summary>
        public event Action<Exception>? Error
        {
            add => dispatcher.Error += value;
            remove => dispatcher.Error -= value;
        }

        /// <summary>Every event of the protocol.</summary>
        public LobbyEvents Events { get; } = new();

        /// <summary>Messages to and from the others in the room.</summary>
        public Relay Relay { get; }

        /// <summary>The shared state of whichever room the player is in.</summary>
        public SharedState Shared { get; }

        /// <summary>The server's time, and the round trip.</summary>
        public ServerClock Clock { get; }

        /// <summary>Where the client stands with the server.</summary>
        public ConnectionState State { get; private set; }

        /// <summary>Who the player is, also while reconnecting.</summary>
        public User? User { get; private set; }

        /// <summary>Whether the latest token has the moderator's role.</summary>
        public bool IsModerator { get; private set; }

        /// <summary>A secret, with which <see cref="ConnectAsGuest"/> resumes a guest after a restart.</summary>
        public string? Session => connection?.Credentials.Session;

        /// <summary>The room that the player is in.</summary>
        public Room? Room => seat.Room;

        /// <summary>Whether the player is the host of <see cref="Room"/>.</summary>
        public bool IsHost => User != null && Room?.Host == User.Id;

        /// <summary>Whether the player is among the spectators of <see cref="Room"/>, and so not among its members.</summary>
        public bool IsSpectator => Room?.Spectators?.Any(spectator => spectator.Id == User?.Id) ?? false;

        /// <summary>The way into the match that is being played. <see cref="RoomGetAsync"/> renews it.</summary>
        public Ticket? Ticket => seat.Ticket;

        /// <summary>Resumes the session if it is given and still known, and otherwise becomes a new guest.</summary>
        public void ConnectAsGuest(string name, string? session = null) =>
            Connect(new Credentials(name ?? throw new ArgumentNullException(nameof(name)), session, options.TokenTimeout));

        /// <summary>Logs in with tokens. The callback is asked now, before each expiry, and if the session is lost.</summary>
        public void Connect(Func<Task<string>> getToken) =>
            Connect(new Credentials(getToken ?? throw new ArgumentNullException(nameof(getToken)), options.TokenTimeout));

        /// <summary>As <see cref="AccountLinkAsync"/>, with a callback that gives the account's later tokens.</summary>
        public Task<LinkedReply> LinkAsync(AccountLinkRequest request, Func<Task<string>> getToken) =>
            Call("account.link", request.ToJson(), changes: true, reply => new LinkedReply(reply), getToken);

        /// <summary>Joins a channel, starting with so many of its latest messages. One already joined goes on as it is.</summary>
        public ChatChannel Join(string channel, int recent = 0)
        {
            var request = new ChatJoinRequest(channel) { Recent = recent > 0 ? recent : (long?)null };
            return (ChatChannel)Subscribe("chat.join", request.ToJson());
        }

        /// <summary>Keeps a bucket's room list. Watching it again changes the same list's filter and limit.</summary>
        public RoomList Watch(string bucket, RoomFilter? filter = null, int? limit = null) =>
            (RoomList)Subscribe("lobby.watch", new LobbyWatchRequest(bucket) { Filter = filter, Limit = limit }.ToJson());

        /// <summary>Keeps a board's top. Watching it again changes the same list's limit.</summary>
        public Leaderboard WatchBoard(string board, int? limit = null) =>
            (Leaderboard)Subscribe("board.watch", new BoardWatchRequest(board) { Limit = limit }.ToJson());

        /// <summary>Keeps the player's items. Until it is closed, calling this again lists them anew in the same object.</summary>
        public Inventory WatchInventory() => (Inventory)Subscribe(Inventory.Op, new JObject(), topic: Inventory.Op);

        /// <summary>A channel joined by <see cref="Join"/> or <see cref="ChatJoinAsync"/>.</summary>
        public ChatChannel? FindChannel(string channel) => subscriptions.Channel(channel);

        /// <summary>A list kept by <see cref="Watch"/> or <see cref="LobbyWatchAsync"/>.</summary>
        public RoomList? FindRoomList(string bucket) => subscriptions.List(bucket);

        /// <summary>A top kept by <see cref="WatchBoard"/> or <see cref="BoardWatchAsync"/>.</summary>
        public Leaderboard? FindBoard(string board) => subscriptions.Board(board);

        /// <summary>Does all of the client's work, and never blocks.</summary>
        public void Poll()
        {
            CheckThread();
            dispatcher.Run();
            for (var i = 0; i < MostFramesPerPoll && ReadFrame(); i++) dispatcher.Run();
            connection?.Tick();
            if (connection?.Online is { } link)
            {
                subscriptions.Restore(link);
                refresher?.Tick(link);
                Clock.Tick(link);
            }
            requests.Tick(connection?.Online);
            latencyMeter.Tick();
            dispatcher.Run();
        }

        /// <summary>Closes the socket, ends all joins and watches, and fails what is unanswered. The client can connect again.</summary>
        public void Close()
        {
            CheckThread();
            var closing = connection;
            connection = null;
            closing?.Close();
            refresher = null;
            hasClosed = true;
            User = null;
            IsModerator = false;
            subscriptions.Clear();
            lastLocation.Clear();
            requests.FailAll(_ => true, ClosedError());
            Clock.Close(ClosedError());
            latencyMeter.Close(ClosedError());
            matchmaking.Clear();
            ShowGuild(null);
            seat.Replace(null, null);
            SetState(ConnectionState.Closed);
            dispatcher.Run();
        }

        void IDisposable.Dispose() => Close();

        private static LobbyException ClosedError() => new(ClientErrorCode.Closed, "the client is closed");

        private void Connect(Credentials credentials)
        {
            if (connection != null) throw new InvalidOperationException("Close the client before connecting again.");
            gameThread = Environment.CurrentManagedThreadId;
            hasClosed = false;
            Clock.Open();
            connection = new Connection(url, credentials, options, clock, dispatcher);
            connection.EventReceived += router.Route;
            connection.BytesReceived += Relay.ReceiveBytes;
            connection.Welcomed += welcome => Welcome(welcome, credentials);
            connection.Lost += () =>
            {
                subscriptions.Suspend();
                SetState(ConnectionState.Reconnecting);
            };
            connection.TurnedAway += refusal =>
            {
                dispatcher.Report(refusal);
                Close();
            };
            SetState(ConnectionState.Connecting);
        }

        private void Welcome(WelcomeReply welcome, Credentials credentials)
        {
            var isReplaced = User != null && User.Id != welcome.User.Id;
            lastLocation.Welcome(isReplaced);
            if (isReplaced)
            {
                // A nonce is per user, so repeating a change could now make it twice. A link's repeat is harmless.
                var replaced = new LobbyException(ClientErrorCode.UserReplaced, "the player is now another user");
                requests.FailAll(request => request.Changes && request.TimesSent > 0 && request.Op != "account.link", replaced);
                subscriptions.Inventory?.Clear();
                subscriptions.Roster?.Clear();
                dispatcher.Raise(UserReplaced, welcome.User);
            }
            User = welcome.User;
            IsModerator = welcome.Moderator;
            refresher = credentials.UsesTokens ? new TokenRefresher(credentials, welcome.Expires, clock, dispatcher) : null;
            if (refresher != null) refresher.Accepted += Refreshed;
            requests.SkipBackoff();
            Shared.Welcome();
            SetState(ConnectionState.Online);
            matchmaking.Welcome(welcome, requests.HasTried);
            ShowGuild(welcome.Guild);
            seat.Replace(welcome.Room, welcome.Ticket);
        }

        private void Refreshed(JObject fields, JObject reply)
        {
            IsModerator = Credentials.IsModerator((string?)fields["token"] ?? "");
            refresher?.Refreshed(reply);
        }

        private Link? OnlineLink()
        {
            CheckThread();
            return connection?.Online;
        }

        private bool ReadFrame()
        {
            var hasRead = false;
            if (connection is { } reading) Dispatcher.Try(() => hasRead = reading.ReadFrame(), Skip);
            return hasRead;

            // Another player's data may be more than the parser takes, and must not slow the reading of the rest.
            void Skip(Exception error)
            {
                hasRead = error is JsonException;
                dispatcher.Report(error);
            }
        }

        private Subscription Subscribe(string op, JObject fields, string? topic = null)
        {
            var request = new Request(op, fields, changes: false) { Topic = topic };
            request.Failed += error =>
            {
                if (error.Code != ClientErrorCode.Closed) dispatcher.Report(error);
            };
            Submit(request);
            return request.Subscription!;
        }

        private Task<T> Call<T>(string op, JObject fields, bool changes, Func<JObject, T> read, Func<Task<string>>? getToken = null)
        {
            // Continuations run inside Poll, and so stay on the game's thread without a SynchronizationContext.
            var result = new TaskCompletionSource<T>();
            var request = new Request(op, fields, changes);
            request.Failed += error => dispatcher.Post(() => result.SetException(error));
            request.Succeeded += reply =>
            {
                dispatcher.Post(() => Dispatcher.Try(() => result.SetResult(read(reply)), result.SetException));
                seat.Receive(request, reply);
                matchmaking.Receive(request, reply);
                if (op == "auth.refresh") Refreshed(fields, reply);
                if (op == "account.link") connection?.Linked();
            };
            if (op == "account.link") connection?.Credentials.ExpectLink(request, getToken);
            if (op == LastLocation.Op) lastLocation.Track(request);
            if (op == "shared.set") Shared.Track(request, requests.Has("room.leave"));
            Submit(request);
            return result.Task;
        }

        private void Submit(Request request)
        {
            CheckThread();
            subscriptions.Track(request);
            if (hasClosed)
            {
                request.Fail(ClosedError());
            }
            else if (Encoding.UTF8.GetByteCount(Wire.Print(request.Fields)) > MostRequestBytes)
            {
                request.Fail(new LobbyException(ErrorCode.TooLarge, "a request is at most 32 KiB"));
            }
            else
            {
                requests.Add(request);
                requests.Tick(connection?.Online);
            }
        }

        private void SetState(ConnectionState state)
        {
            if (State == state) return;
            State = state;
            dispatcher.Raise(StateChanged, state);
        }

        private void CheckThread()
        {
            if (connection == null || gameThread == Environment.CurrentManagedThreadId) return;
            throw new InvalidOperationException("Use a LobbyClient only from the thread that connected it.");
        }
    }
}
