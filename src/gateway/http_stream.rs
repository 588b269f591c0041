//! Tells a request whose head is slow from a connection that is idle. hyper has one timer for both.

use std::{
    io::{self, IoSlice},
    pin::Pin,
    task::{Context, Poll},
    time::Duration,
};

use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::TcpStream,
    sync::watch,
    time::timeout,
};
use tokio_rustls::server::TlsStream;
use tokio_util::either::Either;

const HEAD_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// The connection is new, or a request's first bytes have come.
    Head,
    Serving,
    Idle,
}

#[derive(Clone)]
pub struct HeadTimer(watch::Sender<Phase>);

impl HeadTimer {
    pub fn start() -> Self {
        Self(watch::Sender::new(Phase::Head))
    }

    pub fn head_has_come(&self) {
        self.0.send_replace(Phase::Serving);
    }

    /// Completes when a head has taken too long.
    pub async fn runs_out(&self) {
        let mut phase = self.0.subscribe();
        loop {
            let is_reading = *phase.borrow_and_update() == Phase::Head;
            if !is_reading {
                phase.changed().await.ok();
            } else if timeout(HEAD_TIMEOUT, phase.changed()).await.is_err() {
                return;
            }
        }
    }

    fn bytes_have_come(&self) {
        if *self.0.borrow() == Phase::Idle {
            self.0.send_replace(Phase::Head);
        }
    }
}

/// Plain, or with TLS.
pub type Stream = Either<TcpStream, Box<TlsStream<TcpStream>>>;

/// A stream that tells its timer when an answer goes out, and when the next request begins.
pub struct HttpStream {
    pub stream: Stream,
    pub timer: HeadTimer,
}

impl AsyncRead for HttpStream {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        let outcome = Pin::new(&mut self.stream).poll_read(cx, buffer);
        if buffer.filled().len() > before {
            self.timer.bytes_have_come();
        }
        outcome
    }
}

impl AsyncWrite for HttpStream {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(cx, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        // Also from `Head`: what was read after a `100 Continue` was a body.
        self.timer.0.send_replace(Phase::Idle);
        Pin::new(&mut self.stream).poll_write_vectored(cx, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
