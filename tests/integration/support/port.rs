//! A TCP port that stays a test's own while its server is down.

use std::net::{Ipv4Addr, SocketAddr, UdpSocket};

use tokio::net::TcpSocket;

/// It lies below the range that the kernel hands out, and the UDP port of the same number is the lock
/// that keeps other tests, in any process, from choosing it.
pub struct Port {
    pub number: u16,
    _lock: UdpSocket,
}

impl Port {
    pub fn reserve() -> Self {
        loop {
            let number = rand::random_range(12_000..30_000);
            if let Ok(lock) = UdpSocket::bind((Ipv4Addr::LOCALHOST, number))
                && is_free(number)
            {
                return Self { number, _lock: lock };
            }
        }
    }

    pub fn address(&self) -> SocketAddr {
        (Ipv4Addr::LOCALHOST, self.number).into()
    }
}

/// Binds without listening: a child forked meanwhile holds a copy of the socket, which must not block the server.
fn is_free(port: u16) -> bool {
    let socket = TcpSocket::new_v4().unwrap();
    socket.set_reuseaddr(true).unwrap();
    socket.bind((Ipv4Addr::LOCALHOST, port).into()).is_ok()
}
