//! A TCP proxy that breaks on request.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{ReadHalf, WriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Notify, watch};
use tokio_util::task::AbortOnDropHandle;

use super::exchanges::{Exchanges, Tally};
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
    /// A link moves nothing ever again when this rises.
    silences: u64,
    /// The one target that the faults apply to, if not all.
    only: Option<SocketAddr>,
    delay: Duration,
    garbled: Option<String>,
    /// Where new links go in place of their target.
    detour: Option<SocketAddr>,
    trap: Option<(Hold, Vec<String>)>,
    /// Only a link that has sent this can spring the trap.
    trap_marker: Option<String>,
    idle_timeout: Option<Duration>,
}

/// Where the proxy listens for one target.
#[derive(Clone, Copy)]
struct Route {
    entrance: SocketAddr,
    target: SocketAddr,
}

pub struct Proxy {
    routes: Arc<[Route]>,
    faults: watch::Sender<Faults>,
    exchanges: watch::Sender<Exchanges>,
    _accepting: Vec<AbortOnDropHandle<()>>,
}

impl Proxy {
    pub async fn start(target: SocketAddr) -> Self {
        Self::start_many([target]).await
    }

    /// In front of several Redis servers. Where one names another, the client is told of the proxy instead.
    pub async fn start_many(targets: impl IntoIterator<Item = SocketAddr>) -> Self {
        let (mut listeners, mut routes) = (Vec::new(), Vec::new());
        for target in targets {
            let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
            routes.push(Route { entrance: listener.local_addr().unwrap(), target });
            listeners.push(listener);
        }
        let (routes, faults) = (Arc::<[Route]>::from(routes), watch::Sender::new(Faults::default()));
        let exchanges = watch::Sender::new(Exchanges::default());
        let accepting = listeners.into_iter().zip(routes.iter()).map(|(listener, route)| {
            let accept = accept(listener, route.target, routes.clone(), faults.clone(), exchanges.clone());
            AbortOnDropHandle::new(tokio::spawn(accept))
        });
        Self { _accepting: accepting.collect(), routes, faults, exchanges }
    }

    /// The way to the first target.
    pub fn address(&self) -> SocketAddr {
        self.routes[0].entrance
    }

    pub fn address_for(&self, target: SocketAddr) -> SocketAddr {
        self.routes.iter().find(|route| route.target == target).unwrap().entrance
    }

    pub fn targets(&self) -> Vec<SocketAddr> {
        self.routes.iter().map(|route| route.target).collect()
    }

    /// Misspells this word wherever a target sends it.
    pub fn garble(&self, word: &str) {
        self.faults.send_modify(|faults| faults.garbled = Some(word.into()));
    }

    /// Confines every fault to the links to this target, until [`Self::heal`].
    pub fn only_towards(&self, target: SocketAddr) {
        self.faults.send_modify(|faults| faults.only = Some(target));
    }

    /// The present links stay open and never move a byte again, as when a firewall forgets them. New ones work.
    pub fn silence(&self) {
        self.faults.send_modify(|faults| faults.silences += 1);
    }

    /// Sends new links elsewhere and leaves the present ones, as a changed DNS record does.
    pub fn lead_to(&self, target: SocketAddr) {
        self.faults.send_modify(|faults| faults.detour = Some(target));
    }

    /// Holds back each read, in both directions.
    pub fn delay(&self, delay: Duration) {
        self.faults.send_modify(|faults| faults.delay = delay);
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

    /// Holds PostgreSQL's answer to the COMMIT of the next transaction that sends `marker`, and every later answer.
    pub fn trap_commit(&self, marker: &str) {
        let trap = Some((Hold::Reply, vec!["COMMIT\0".into()]));
        self.faults.send_modify(|faults| (faults.trap, faults.trap_marker) = (trap, Some(marker.into())));
    }

    pub async fn trap_sprung(&self) {
        let mut faults = self.faults.subscribe();
        within("the trap springs", faults.wait_for(|faults| faults.trap.is_none())).await.unwrap();
    }

    /// Ends every fault. What was held is delivered, even if its sender has hung up since.
    pub fn heal(&self) {
        self.faults.send_modify(|faults| {
            *faults = Faults { cuts: faults.cuts, silences: faults.silences, ..Faults::default() }
        });
        self.exchanges.send_modify(|exchanges| exchanges.loses_publishes = false);
    }

    /// Closes new links once they are silent for this long, as a load balancer does.
    pub fn close_idle_links(&self, after: Duration) {
        self.faults.send_modify(|faults| faults.idle_timeout = Some(after));
    }

    /// Reads new links as plain Redis traffic, which the methods below need.
    pub(super) fn follow_exchanges(&self) {
        self.exchanges.send_modify(|exchanges| exchanges.is_following = true);
    }

    /// Drops every Pub/Sub message, and leaves the links working, so the node has no sign of the loss.
    pub fn lose_publishes(&self) {
        self.exchanges.send_modify(|exchanges| (exchanges.loses_publishes, exchanges.lost_publishes) = (true, 0));
    }

    pub async fn has_lost_a_publish(&self) {
        let mut exchanges = self.exchanges.subscribe();
        within("a publish is lost", exchanges.wait_for(|exchanges| exchanges.lost_publishes > 0)).await.unwrap();
    }

    /// Waits until no reply is on its way from Redis, and returns a number that rises with all traffic.
    pub(super) async fn all_answered(&self) -> u64 {
        let is_done = |exchanges: &Exchanges| exchanges.unanswered == 0 || self.faults.borrow().holding_replies;
        self.exchanges.subscribe().wait_for(is_done).await.unwrap().activity
    }

    /// Redis may write a command's reply before its publishes, but writes both before it reads another command.
    pub(super) async fn flush_publishes(&self) {
        for route in self.routes.iter() {
            let mut server = TcpStream::connect(route.target).await.unwrap();
            server.write_all(b"PING\r\n").await.unwrap();
            server.read_u8().await.unwrap();
        }
    }
}

async fn accept(
    listener: TcpListener,
    target: SocketAddr,
    routes: Arc<[Route]>,
    faults: watch::Sender<Faults>,
    exchanges: watch::Sender<Exchanges>,
) {
    while let Ok((client, _)) = listener.accept().await {
        let now = faults.borrow();
        if !(now.refusing && now.concern(target)) {
            let target = now.detour.unwrap_or(target);
            let tally = Mutex::new(Tally::connecting(&exchanges));
            let link = Link { target, routes: routes.clone(), faults: faults.clone(), traffic: Notify::new(), tally };
            tokio::spawn(link.run(client, now.cuts, now.silences));
        }
    }
}

struct Link {
    target: SocketAddr,
    routes: Arc<[Route]>,
    faults: watch::Sender<Faults>,
    traffic: Notify,
    tally: Mutex<Option<Tally>>,
}

impl Link {
    async fn run(self, mut client: TcpStream, cuts: u64, silences: u64) {
        let Ok(mut server) = TcpStream::connect(self.target).await else { return };
        self.tally.lock().iter_mut().for_each(Tally::connected);
        let _ = (client.set_nodelay(true), server.set_nodelay(true));
        let ((from_client, to_client), (from_server, to_server)) = (client.split(), server.split());
        let both_ways = futures::future::join(
            self.forward(from_client, to_server, Hold::Request),
            self.forward(from_server, to_client, Hold::Reply),
        );
        tokio::select! {
            // A cut followed at once by a heal must not let held bytes through.
            biased;
            () = self.struck(cuts, |faults| faults.cuts) => return,
            () = self.struck(silences, |faults| faults.silences) => {}
            _ = both_ways => return,
            () = self.idle() => return,
        }
        self.tally.lock().take();
        // Both sockets stay open until the client gives up.
        let _ = tokio::io::copy(&mut client, &mut tokio::io::sink()).await;
    }

    /// Returns when a counter rises while the faults concern this link.
    async fn struck(&self, mut seen: u64, counter: impl Fn(&Faults) -> u64) {
        let has_risen = |faults: &Faults| {
            std::mem::replace(&mut seen, counter(faults)) != counter(faults) && faults.concern(self.target)
        };
        let _ = self.faults.subscribe().wait_for(has_risen).await;
    }

    async fn idle(&self) {
        let limit = self.faults.borrow().idle_timeout.unwrap_or(Duration::MAX);
        // Counted in parts, so that a machine that stood still does not take that for the link's silence.
        let mut silent_parts = 0;
        while silent_parts < 10 {
            let is_silent = tokio::time::timeout(limit / 10, self.traffic.notified()).await.is_err();
            silent_parts = if is_silent { silent_parts + 1 } else { 0 };
        }
    }

    async fn forward(&self, mut from: ReadHalf<'_>, mut to: WriteHalf<'_>, direction: Hold) {
        let mut buffer = vec![0; 64 * 1024];
        let (mut faults, mut has_marker) = (self.faults.subscribe(), false);
        while let Ok(length @ 1..) = from.read(&mut buffer).await {
            self.traffic.notify_one();
            if direction == Hold::Request {
                self.faults.send_if_modified(|faults| faults.spring_trap(&buffer[..length], &mut has_marker));
            } else if self.routes.len() > 1 {
                self.name_the_proxy(&mut buffer[..length]);
            } else if let Some(word) = &self.faults.borrow().garbled {
                while let Some(at) = buffer[..length].windows(word.len()).position(|text| text == word.as_bytes()) {
                    buffer[at] = b'_';
                }
            }
            let is_open = |faults: &Faults| !(faults.holds(direction) && faults.concern(self.target));
            let delay =
                faults.wait_for(is_open).await.map(|faults| faults.concern(self.target).then_some(faults.delay));
            if let Ok(Some(delay)) = delay
                && !delay.is_zero()
            {
                tokio::time::sleep(delay).await;
            }
            let frames = self.tally.lock().as_mut().map(|tally| match direction {
                Hold::Request => tally.commands(&buffer[..length]),
                Hold::Reply => tally.replies(&buffer[..length]),
            });
            if to.write_all(frames.as_deref().unwrap_or(&buffer[..length])).await.is_err() {
                break;
            }
        }
        let _ = to.shutdown().await;
    }

    /// Rewrites the ports that a Cluster or a Sentinel gives out. All have five digits, so no length changes.
    fn name_the_proxy(&self, reply: &mut [u8]) {
        let Some(mut text) = str::from_utf8(reply).ok().filter(|text| text.contains("127.0.0.1")).map(String::from)
        else {
            return;
        };
        for Route { entrance, target } in self.routes.iter() {
            for host in ["127.0.0.1\r\n:", "127.0.0.1\r\n$5\r\n"] {
                text = text.replace(&format!("{host}{}", target.port()), &format!("{host}{}", entrance.port()));
            }
        }
        reply.copy_from_slice(text.as_bytes());
    }
}

impl Faults {
    fn concern(&self, target: SocketAddr) -> bool {
        self.only.is_none_or(|only| only == target)
    }

    fn holds(&self, direction: Hold) -> bool {
        match direction {
            Hold::Request => self.holding_requests,
            Hold::Reply => self.holding_replies,
        }
    }

    fn spring_trap(&mut self, bytes: &[u8], has_marker: &mut bool) -> bool {
        let is_marked = |marker: &String| *has_marker || String::from_utf8_lossy(bytes).contains(marker.as_str());
        *has_marker = self.trap_marker.as_ref().is_some_and(is_marked);
        if self.trap_marker.is_some() && !*has_marker {
            return false;
        }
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
