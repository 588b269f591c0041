//! A port on which a node listens, and what it serves there.

use std::{net::SocketAddr, sync::Arc};

use anyhow::{Context, Result};
use axum::Router;
use tokio::net::{TcpListener, TcpSocket};

use crate::tls::CurrentCertificate;

/// Lets a reconnecting crowd queue in the kernel, which lowers it to its own limit.
const LISTEN_BACKLOG: u32 = 65_535;

pub struct Port {
    pub listener: TcpListener,
    pub routes: Router,
    /// None for plain HTTP.
    pub certificate: Option<Arc<CurrentCertificate>>,
    /// False for `http.admin_listen`, which takes no WebSockets.
    pub is_for_players: bool,
}

pub fn bind(address: SocketAddr) -> Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket
        .bind(address)
        .and_then(|()| socket.listen(LISTEN_BACKLOG))
        .with_context(|| format!("cannot listen on {address}"))
}
