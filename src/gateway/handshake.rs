//! The TLS handshake of a new connection.

use std::time::Duration;

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    time::timeout,
};
use tokio_rustls::server::TlsStream;

use crate::{telemetry::Metrics, tls::CurrentCertificate};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
const PLAIN_HTTP_REFUSAL: &[u8] = b"HTTP/1.1 400 Bad Request\r\ncontent-type: text/plain\r\ncontent-length: 41\r\n\
    connection: close\r\n\r\nthis port takes only https:// and wss://\n";

/// Counts how the handshake ended.
pub async fn accept(
    tcp: TcpStream,
    certificate: &CurrentCertificate,
    metrics: &Metrics,
) -> Option<Box<TlsStream<TcpStream>>> {
    let stream = timeout(HANDSHAKE_TIMEOUT, shake_hands(tcp, certificate)).await.unwrap_or(Err("timed_out"));
    let outcome = stream.as_ref().err().copied().unwrap_or("completed");
    metrics.tls_handshakes.get_or_create(&[("outcome", outcome)]).inc();
    stream.ok()
}

/// The error is the metric's label.
async fn shake_hands(
    mut tcp: TcpStream,
    certificate: &CurrentCertificate,
) -> Result<Box<TlsStream<TcpStream>>, &'static str> {
    let mut first = [0];
    tcp.peek(&mut first).await.map_err(|_| "failed")?;
    // An HTTP method begins with a capital letter, and no TLS record does.
    if first[0].is_ascii_uppercase() {
        // Closing over unread input would reset the connection, and the client would lose the answer.
        if tcp.read(&mut vec![0; 8192]).await.is_ok() {
            tcp.write_all(PLAIN_HTTP_REFUSAL).await.ok();
        }
        return Err("plain_http");
    }
    certificate.acceptor().accept(tcp).await.map(Box::new).map_err(|error| {
        tracing::debug!(%error, "a TLS handshake failed");
        "failed"
    })
}
