//! A TCP proxy that breaks on request.

use std::net::SocketAddr;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{ReadHalf, WriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Notify, watch};
use tokio_util::task::AbortOnDropHandle;

use super::wait::within;

/// Which half of an exchange a trap keeps back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hold {
    Request,
    Reply,
}

#[derive(Default)]
struct Faults {
    refusing: bool,
    holding_requests: bool,
    holding_replies: bool,
    /// A link ends when this rises.
    cuts: u64,
    trap: Option<(Hold, Vec<String>)>,
    idle_timeout: Option<Duration>,
}

pub struct Proxy {
    address: SocketAddr,
    faults: watch::Sender<Faults>,
    _accepting: AbortOnDropHandle<()>,
}

impl Proxy {
    pub async fn start(target: SocketAddr) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let faults = watch::Sender::new(Faults::default());
        let accepting = tokio::spawn(accept(listener, target, faults.clone()));
        Self { address, faults, _accepting: AbortOnDropHandle::new(accepting) }
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Closes every link, discarding what was held. New ones are accepted.
    pub fn cut(&self) {
        self.faults.send_modify(|faults| faults.cuts += 1);
    }

    /// Closes every link, and each new one at once.
    pub fn refuse(&self) {
        self.faults.send_modify(|faults| faults.refusing = true);
        self.cut();
    }

    /// Keeps links open but moves nothing.
    pub fn stall(&self) {
        self.faults.send_modify(|faults| (faults.holding_requests, faults.holding_replies) = (true, true));
    }

    /// Stalls one direction, starting with the first Redis command that contains all of `words`.
    pub fn trap(&self, hold: Hold, words: &[&str]) {
        let words = words.iter().map(|word| word.to_string()).collect();
        self.faults.send_modify(|faults| faults.trap = Some((hold, words)));
    }

    pub async fn trap_sprung(&self) {
        let mut faults = self.faults.subscribe();
        within("the trap springs", faults.wait_for(|faults| faults.trap.is_none())).await.unwrap();
    }

    /// Ends every fault. What was held is delivered, even if its sender has hung up since.
    pub fn heal(&self) {
        self.faults.send_modify(|faults| *faults = Faults { cuts: faults.cuts, ..Faults::default() });
    }

    /// Closes new links once they are silent for this long, as a load balancer does.
    pub fn close_idle_links(&self, after: Duration) {
        self.faults.send_modify(|faults| faults.idle_timeout = Some(after));
    }
}

async fn accept(listener: TcpListener, target: SocketAddr, faults: watch::Sender<Faults>) {
    while let Ok((client, _)) = listener.accept().await {
        let now = faults.borrow();
        if !now.refusing {
            let link = Link { faults: faults.clone(), traffic: Notify::new() };
            tokio::spawn(link.run(client, target, now.cuts));
        }
    }
}

struct Link {
    faults: watch::Sender<Faults>,
    traffic: Notify,
}

impl Link {
    async fn run(self, mut client: TcpStream, target: SocketAddr, cuts: u64) {
        let Ok(mut server) = TcpStream::connect(target).await else { return };
        let _ = (client.set_nodelay(true), server.set_nodelay(true));
        let ((from_client, to_client), (from_server, to_server)) = (client.split(), server.split());
        let both_ways = futures::future::join(
            self.forward(from_client, to_server, Hold::Request),
            self.forward(from_server, to_client, Hold::Reply),
        );
        let mut faults = self.faults.subscribe();
        tokio::select! {
            // A cut followed at once by a heal must not let held bytes through.
            biased;
            _ = faults.wait_for(|faults| faults.cuts != cuts) => {}
            _ = both_ways => {}
            _ = self.idle() => {}
        }
    }

    async fn idle(&self) {
        let limit = self.faults.borrow().idle_timeout.unwrap_or(Duration::MAX);
        while tokio::time::timeout(limit, self.traffic.notified()).await.is_ok() {}
    }

    async fn forward(&self, mut from: ReadHalf<'_>, mut to: WriteHalf<'_>, direction: Hold) {
        let mut buffer = vec![0; 64 * 1024];
        let mut faults = self.faults.subscribe();
        while let Ok(length @ 1..) = from.read(&mut buffer).await {
            self.traffic.notify_one();
            if direction == Hold::Request {
                self.faults.send_if_modified(|faults| faults.spring_trap(&buffer[..length]));
            }
            let _ = faults.wait_for(|faults| !faults.holds(direction)).await;
            if to.write_all(&buffer[..length]).await.is_err() {
                break;
            }
        }
        let _ = to.shutdown().await;
    }
}

impl Faults {
    fn holds(&self, direction: Hold) -> bool {
        match direction {
            Hold::Request => self.holding_requests,
            Hold::Reply => self.holding_replies,
        }
    }

    fn spring_trap(&mut self, bytes: &[u8]) -> bool {
        let sprung = self.trap.take_if(|(_, words)| {
            // One read may carry several pipelined commands, each a RESP array.
            let commands = String::from_utf8_lossy(bytes);
            commands.split("\r\n*").any(|command| words.iter().all(|word| command.contains(word.as_str())))
        });
        match sprung {
            Some((Hold::Request, _)) => self.holding_requests = true,
            Some((Hold::Reply, _)) => self.holding_replies = true,
            None => return false,
        }
        true
    }
}
