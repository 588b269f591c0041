#nullable enable
using System;
using System.Collections.Concurrent;
using System.IO;
using System.Net.WebSockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Lobbyd.Internal;

namespace Lobbyd
{
    /// <summary>The default socket. It uses threads.</summary>
    public sealed class DotNetSocket : IRelaySocket
    {
        // A game that stops polling is closed as a slow reader, and catches up from its cursors.
        private const int MostUnread = 4096;
        private const int GoodbyeMs = 2000;

        private readonly ConcurrentQueue<object> incoming = new();
        private readonly ConcurrentQueue<(byte[] Bytes, WebSocketMessageType Type)> outgoing = new();
        private readonly SemaphoreSlim roomToRead = new(MostUnread);
        private readonly SemaphoreSlim workToSend = new(0);
        private readonly CancellationTokenSource abort = new();
        private readonly Task running;
        private volatile bool isOpen;
        private volatile int closeCode;
        private long bufferedBytes;
        private bool isDisposed;

        /// <summary>Starts to connect.</summary>
        public DotNetSocket(Uri url) => running = Task.Run(() => RunAsync(url));

        /// <inheritdoc/>
        public bool IsOpen => isOpen;

        /// <inheritdoc/>
        public int? CloseCode => closeCode == 0 ? null : (int?)closeCode;

        /// <inheritdoc/>
        public long BufferedBytes => Interlocked.Read(ref bufferedBytes);

        /// <inheritdoc/>
        public void Send(string text) => Enqueue(Encoding.UTF8.GetBytes(text), WebSocketMessageType.Text);

        /// <inheritdoc/>
        public void Send(byte[] bytes) => Enqueue(bytes, WebSocketMessageType.Binary);

        /// <summary>The next text message, or null if none is waiting. Binary ones are skipped.</summary>
        public string? Receive()
        {
            while (ReceiveAny() is { } message)
            {
                if (message is string text) return text;
            }
            return null;
        }

        /// <inheritdoc/>
        public object? ReceiveAny()
        {
            if (!incoming.TryDequeue(out var message)) return null;
            roomToRead.Release();
            return message;
        }

        /// <summary>Sends what is queued and closes, in the background.</summary>
        public void Dispose()
        {
            if (isDisposed) return;
            isDisposed = true;
            workToSend.Release();
            abort.CancelAfter(isOpen ? GoodbyeMs : 0);
            _ = running.ContinueWith(
                _ =>
                {
                    abort.Dispose();
                    roomToRead.Dispose();
                    workToSend.Dispose();
                },
                TaskScheduler.Default);
        }

        private void Enqueue(byte[] bytes, WebSocketMessageType type)
        {
            Interlocked.Add(ref bufferedBytes, bytes.Length);
            outgoing.Enqueue((bytes, type));
            workToSend.Release();
        }

        private async Task RunAsync(Uri url)
        {
            var sending = Task.CompletedTask;
            using var socket = new ClientWebSocket();
            try
            {
                await socket.ConnectAsync(url, abort.Token).ConfigureAwait(false);
                isOpen = true;
                sending = SendAllAsync(socket);
                await ReceiveAllAsync(socket).ConfigureAwait(false);
            }
            catch (Exception error) when (IsEndOfSocket(error))
            {
                // The close code says all that the connection acts on.
            }
            finally
            {
                closeCode = (int?)socket.CloseStatus ?? CloseCodes.Abnormal;
            }
            await sending.ConfigureAwait(false);
        }

        private async Task ReceiveAllAsync(WebSocket socket)
        {
            var chunk = new byte[8192];
            using var message = new MemoryStream();
            while (true)
            {
                var part = await socket.ReceiveAsync(new ArraySegment<byte>(chunk), abort.Token).ConfigureAwait(false);
                if (part.MessageType == WebSocketMessageType.Close) return;
                message.Write(chunk, 0, part.Count);
                if (!part.EndOfMessage) continue;
                await roomToRead.WaitAsync(abort.Token).ConfigureAwait(false);
                if (part.MessageType == WebSocketMessageType.Binary) incoming.Enqueue(message.ToArray());
                else incoming.Enqueue(Encoding.UTF8.GetString(message.GetBuffer(), 0, (int)message.Length));
                message.SetLength(0);
            }
        }

        private async Task SendAllAsync(WebSocket socket)
        {
            try
            {
                while (true)
                {
                    await workToSend.WaitAsync(abort.Token).ConfigureAwait(false);
                    // Only Dispose signals without a message.
                    if (!outgoing.TryDequeue(out var message)) break;
                    await socket.SendAsync(new ArraySegment<byte>(message.Bytes), message.Type, true, abort.Token).ConfigureAwait(false);
                    Interlocked.Add(ref bufferedBytes, -message.Bytes.Length);
                }
                await socket.CloseOutputAsync(WebSocketCloseStatus.NormalClosure, "", abort.Token).ConfigureAwait(false);
            }
            catch (Exception error) when (IsEndOfSocket(error))
            {
                // The receiving side reports it.
            }
        }

        private static bool IsEndOfSocket(Exception error) =>
            error is WebSocketException or IOException or OperationCanceledException or ObjectDisposedException;
    }
}
