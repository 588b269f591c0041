//! The two halves of a socket, plain or with TLS. Writes never wait, since they are made under the outbox's lock.

use std::{
    io::{self, ErrorKind, IoSlice, Read, Write},
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};

use parking_lot::Mutex;
use rustls::ServerConnection;
use tokio::{
    io::{AsyncRead, ReadBuf},
    net::{
        TcpStream,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
};

/// What a slow reader can have encrypted and unsent. `limits.outbox_bytes` does not count it, and it cannot be dropped.
const MAX_ENCRYPTED_BYTES: usize = 32 * 1024;

type Session = Arc<Mutex<ServerConnection>>;

/// `tls` has finished its handshake.
pub fn split(tcp: TcpStream, tls: Option<ServerConnection>) -> (ReadHalf, WriteHalf) {
    let (reader, writer) = tcp.into_split();
    let Some(mut tls) = tls else { return (reader.into(), writer.into()) };
    tls.set_buffer_limit(Some(MAX_ENCRYPTED_BYTES));
    let session = Arc::new(Mutex::new(tls));
    let reader = ReadHalf { tcp: reader, tls: Some(session.clone()) };
    (reader, WriteHalf::Tls(Box::new(TlsWriter { tcp: writer, session })))
}

pub struct ReadHalf {
    tcp: OwnedReadHalf,
    tls: Option<Session>,
}

impl From<OwnedReadHalf> for ReadHalf {
    fn from(tcp: OwnedReadHalf) -> Self {
        Self { tcp, tls: None }
    }
}

impl ReadHalf {
    pub fn poll_read_ready(&self, context: &mut Context) -> Poll<io::Result<()>> {
        // One TLS record can hold several messages, and the kernel knows nothing of those that are decrypted already.
        if self.tls.as_ref().is_some_and(|session| !session.lock().wants_read()) {
            return Poll::Ready(Ok(()));
        }
        self.tcp.as_ref().poll_read_ready(context)
    }

    /// Fails with `WouldBlock` when there is nothing to read, and then wakes the task once there is.
    pub fn read(&mut self, context: &mut Context, buffer: &mut [u8]) -> io::Result<usize> {
        let mut tcp = PolledReads { tcp: &mut self.tcp, context };
        let Some(session) = &self.tls else { return tcp.read(buffer) };
        let mut session = session.lock();
        loop {
            match session.reader().read(buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                outcome => return outcome,
            }
            session.read_tls(&mut tcp)?;
            session.process_new_packets().map_err(|error| io::Error::new(ErrorKind::InvalidData, error))?;
        }
    }

    pub fn into_tcp(self) -> OwnedReadHalf {
        self.tcp
    }
}

struct PolledReads<'a, 'b> {
    tcp: &'a mut OwnedReadHalf,
    context: &'a mut Context<'b>,
}

impl Read for PolledReads<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut buffer = ReadBuf::new(buffer);
        if Pin::new(&mut *self.tcp).poll_read(self.context, &mut buffer)?.is_pending() {
            return Err(ErrorKind::WouldBlock.into());
        }
        Ok(buffer.filled().len())
    }
}

/// Dropping it sends the FIN.
pub enum WriteHalf {
    Plain(OwnedWriteHalf),
    Tls(Box<TlsWriter>),
}

const _: () = assert!(size_of::<Option<WriteHalf>>() == size_of::<OwnedWriteHalf>(), "plain sockets pay for TLS");

impl From<OwnedWriteHalf> for WriteHalf {
    fn from(tcp: OwnedWriteHalf) -> Self {
        Self::Plain(tcp)
    }
}

impl WriteHalf {
    pub(super) fn tcp(&self) -> &TcpStream {
        match self {
            Self::Plain(tcp) => tcp.as_ref(),
            Self::Tls(writer) => writer.tcp.as_ref(),
        }
    }

    /// Whether bytes that count as written have yet to reach the kernel. Another write sends them, even an empty one.
    pub(super) fn has_unsent(&self) -> bool {
        matches!(self, Self::Tls(writer) if writer.session.lock().wants_write())
    }

    pub(super) fn try_write(&self, slices: &[IoSlice]) -> io::Result<usize> {
        match (self, slices) {
            // send(2) skips the file layer that writev(2) goes through.
            (Self::Plain(tcp), [only]) => tcp.try_write(only),
            (Self::Plain(tcp), several) => tcp.try_write_vectored(several),
            (Self::Tls(writer), _) => writer.try_write(slices),
        }
    }
}

pub struct TlsWriter {
    tcp: OwnedWriteHalf,
    session: Session,
}

impl TlsWriter {
    /// Encrypts more only once the kernel has all that was encrypted before.
    fn try_write(&self, slices: &[IoSlice]) -> io::Result<usize> {
        let mut session = self.session.lock();
        self.send_encrypted(&mut session)?;
        session.writer().write_vectored(slices)
    }

    fn send_encrypted(&self, session: &mut ServerConnection) -> io::Result<()> {
        while session.wants_write() {
            if session.write_tls(&mut TriedWrites(&self.tcp))? == 0 {
                return Err(ErrorKind::WriteZero.into());
            }
        }
        Ok(())
    }
}

impl Drop for TlsWriter {
    /// Only a full socket misses this alert, and the WebSocket's close frame has told the client the same.
    fn drop(&mut self) {
        let mut session = self.session.lock();
        session.send_close_notify();
        self.send_encrypted(&mut session).ok();
    }
}

struct TriedWrites<'a>(&'a OwnedWriteHalf);

impl Write for TriedWrites<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.try_write(bytes)
    }

    fn write_vectored(&mut self, slices: &[IoSlice]) -> io::Result<usize> {
        self.0.try_write_vectored(slices)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::{future::poll_fn, net::Ipv4Addr, process::Command};

    use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
    use tokio::{io::AsyncReadExt, net::TcpSocket};
    use tokio_rustls::{TlsAcceptor, TlsConnector};

    use super::*;
    use crate::{delivery::Writers, runtime::Supervisor, telemetry::Metrics};

    fn self_signed() -> (TlsAcceptor, TlsConnector) {
        let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=lobbyd -keyout - \
                       -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
        let pem = Command::new("openssl").args(request.split(' ')).output().expect("the tests need openssl").stdout;
        let (certificate, key) = (CertificateDer::from_pem_slice(&pem).unwrap(), PrivateKeyDer::from_pem_slice(&pem));
        let mut roots = rustls::RootCertStore::empty();
        roots.add(certificate.clone()).unwrap();
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let server =
            rustls::ServerConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions();
        let server = server.unwrap().with_no_client_auth().with_single_cert(vec![certificate], key.unwrap()).unwrap();
        let client = rustls::ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        let client = client.unwrap().with_root_certificates(roots).with_no_client_auth();
        (Arc::new(server).into(), Arc::new(client).into())
    }

    /// The kernel takes less than one record at a time, so the last write always leaves encrypted bytes behind.
    #[tokio::test]
    async fn the_end_of_a_backlog_is_sent_although_nothing_follows_it() {
        let ((acceptor, connector), listener) = (self_signed(), TcpSocket::new_v4().unwrap());
        listener.set_send_buffer_size(4096).unwrap();
        listener.bind((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
        let (listener, client) = (listener.listen(1).unwrap(), TcpSocket::new_v4().unwrap());
        client.set_recv_buffer_size(4096).unwrap();
        let client = client.connect(listener.local_addr().unwrap()).await.unwrap();
        let (server, client) = tokio::join!(
            acceptor.accept(listener.accept().await.unwrap().0),
            connector.connect(Ipv4Addr::LOCALHOST.into(), client)
        );
        let ((tcp, tls), mut client) = (server.unwrap().into_inner(), client.unwrap());
        let (_unread, writer) = split(tcp, Some(tls));
        let outbox = Writers::start(&Supervisor::new(&Arc::new(Metrics::new())), 1 << 30).outbox(writer);
        let closing = outbox.clone();
        tokio::spawn(poll_fn(move |context| closing.poll_closed(context)));
        let sent: Vec<_> = (0..3 * MAX_ENCRYPTED_BYTES).map(|n| (n % 251) as u8).collect();

        outbox.push(sent.clone().into());

        let mut received = vec![0; sent.len()];
        let reading = tokio::time::timeout(std::time::Duration::from_secs(25), client.read_exact(&mut received));
        reading.await.expect("the last bytes never came").unwrap();
        assert!(received == sent);
        outbox.echo_close(None);
        // This fails unless TLS's own close follows.
        client.read_to_end(&mut received).await.unwrap();
        assert_eq!(received[sent.len()..], [0x88, 0]);
    }
}
