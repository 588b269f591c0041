//! A port that serves `https://` and `wss://`, as a client that trusts one certificate sees it.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::Arc;

use rustls::pki_types::{CertificateDer, pem::PemObject};
use tokio::net::{TcpSocket, TcpStream};
use tokio_rustls::{TlsConnector, client::TlsStream};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::{WebSocketStream, client_async};

use super::client::Client;
use super::wait::{PATIENCE, eventually, within};

pub struct TlsEndpoint {
    pub address: SocketAddr,
    settings: rustls::ClientConfig,
}

impl TlsEndpoint {
    pub fn trusting(root_file: &Path, address: SocketAddr) -> Self {
        let mut roots = rustls::RootCertStore::empty();
        roots.add(CertificateDer::from_pem_file(root_file).unwrap()).unwrap();
        let builder = rustls::ClientConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
        let builder = builder.with_safe_default_protocol_versions().unwrap();
        Self { address, settings: builder.with_root_certificates(roots).with_no_client_auth() }
    }

    pub async fn handshake(&self, socket: TcpSocket) -> io::Result<TlsStream<TcpStream>> {
        socket.set_nodelay(true)?;
        let tcp = socket.connect(self.address).await?;
        TlsConnector::from(Arc::new(self.settings.clone())).connect(Ipv4Addr::LOCALHOST.into(), tcp).await
    }

    /// A bare WebSocket, which reads nothing until it is polled.
    pub async fn open_socket(
        &self,
        socket: TcpSocket,
        headers: &[(&'static str, &str)],
    ) -> WebSocketStream<TlsStream<TcpStream>> {
        let mut request = format!("wss://{}/ws", self.address).into_client_request().unwrap();
        for (name, value) in headers {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        let upgrade = async { client_async(request, self.handshake(socket).await.unwrap()).await.unwrap().0 };
        within("the server upgrades", upgrade).await
    }

    pub async fn connect(&self) -> Client {
        self.connect_from(Ipv4Addr::LOCALHOST, &[]).await
    }

    /// A `wss://` socket that has not said `hello`.
    pub async fn connect_from(&self, source: Ipv4Addr, headers: &[(&'static str, &str)]) -> Client {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind((source, 0).into()).unwrap();
        Client::over(self.open_socket(socket, headers).await)
    }

    pub fn http(&self, method: reqwest::Method, path: &str) -> reqwest::RequestBuilder {
        let client = reqwest::Client::builder().no_proxy().tls_backend_preconfigured(self.settings.clone());
        client.timeout(PATIENCE).build().unwrap().request(method, self.url(path))
    }

    pub fn url(&self, path: &str) -> String {
        format!("https://{}{path}", self.address)
    }

    pub async fn get(&self, path: &str) -> reqwest::Response {
        self.http(reqwest::Method::GET, path).send().await.unwrap()
    }

    pub async fn status(&self, path: &str) -> u16 {
        self.get(path).await.status().as_u16()
    }

    pub async fn becomes_ready(&self) {
        eventually("the node is ready", async || self.status("/readyz").await == 200).await;
    }
}
