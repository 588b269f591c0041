//! Running the `lobbyd` binary.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use futures::{SinkExt, StreamExt};
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use super::client::{Client, Socket, open_socket};
use super::process::Process;
use super::token::token;
use super::wait::{PATIENCE, eventually, within};

/// A command line and its environment.
#[derive(Clone)]
pub struct Launch {
    args: Vec<String>,
    env: BTreeMap<String, String>,
    dir: PathBuf,
    file_limit: Option<u32>,
}

fn variable(setting: &str) -> String {
    format!("LOBBYD_{}", setting.replace('.', "__").to_uppercase())
}

impl Launch {
    pub fn new(args: &[&str]) -> Self {
        let dir = env!("CARGO_TARGET_TMPDIR").into();
        Self { args: Vec::new(), env: BTreeMap::new(), dir, file_limit: None }.args(args)
    }

    pub fn args(mut self, args: &[&str]) -> Self {
        self.args.extend(args.iter().map(|arg| arg.to_string()));
        self
    }

    pub fn config(self, file: impl AsRef<Path>) -> Self {
        self.args(&["--config", file.as_ref().to_str().unwrap()])
    }

    /// Gives a setting, such as `chat.history_len`, through the environment.
    pub fn set(self, setting: &str, value: &str) -> Self {
        self.env(&variable(setting), value)
    }

    pub fn unset(mut self, setting: &str) -> Self {
        self.env.remove(&variable(setting));
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.insert(name.to_owned(), value.to_owned());
        self
    }

    pub fn in_dir(mut self, dir: &Path) -> Self {
        self.dir = dir.to_owned();
        self
    }

    pub fn file_limit(mut self, descriptors: u32) -> Self {
        self.file_limit = Some(descriptors);
        self
    }

    /// The settings, for a node in this process. `Config::load` would read the developer's own environment.
    pub(super) fn read_config(&self) -> lobbyd::Config {
        let file = self.args.iter().skip_while(|arg| *arg != "--config").nth(1);
        let toml = file.map(|path| std::fs::read_to_string(path).unwrap()).unwrap_or_default();
        lobbyd::Config::from_sources(&toml, self.env.clone().into_iter()).unwrap()
    }

    pub fn spawn(self) -> Process {
        let binary = env!("CARGO_BIN_EXE_lobbyd");
        let mut command = Process::command(if self.file_limit.is_some() { "sh" } else { binary });
        if let Some(limit) = self.file_limit {
            command.args(["-c", &format!(r#"ulimit -n {limit} && exec "$0" "$@""#), binary]);
        }
        // The developer's own settings must not reach the node.
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("LOBBYD_")) {
            command.env_remove(name);
        }
        Process::spawn("lobbyd", command.args(self.args).envs(self.env).current_dir(self.dir))
    }

    /// Runs to a successful end, and returns the standard output.
    pub async fn output(self) -> String {
        let mut process = self.spawn();
        assert!(process.exited().await.success(), "{}", process.stdout());
        process.stdout()
    }

    /// Runs to a failure, and returns the error output.
    pub async fn failure(self) -> String {
        let mut process = self.spawn();
        assert!(!process.exited().await.success());
        process.stderr()
    }

    pub async fn listening(self) -> Node {
        let mut process = self.spawn();
        let address = process.expect_line("lobbyd listens", listening_address).await;
        Node::at(address, process)
    }

    pub async fn ready(self) -> Node {
        let node = self.listening().await;
        node.becomes_ready().await;
        node
    }
}

/// Reads the `listening` line of either log format.
fn listening_address(line: &str) -> Option<SocketAddr> {
    let (_, rest) = line.split_once("127.0.0.1:").filter(|_| line.contains("listening"))?;
    let port = rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
    Some(([127, 0, 0, 1], port).into())
}

pub struct Node {
    endpoint: Endpoint,
    pub process: Process,
}

impl Node {
    pub fn at(address: SocketAddr, process: Process) -> Self {
        Self { endpoint: Endpoint { address }, process }
    }

    pub fn kill(&mut self) {
        self.process.kill();
    }

    pub async fn terminate(&mut self) -> ExitStatus {
        self.process.signal(Signal::SIGTERM);
        self.process.exited().await
    }
}

impl Deref for Node {
    type Target = Endpoint;

    fn deref(&self) -> &Endpoint {
        &self.endpoint
    }
}

/// A node as its clients see it, whichever process it runs in.
pub struct Endpoint {
    pub address: SocketAddr,
}

impl Endpoint {
    /// A socket that has not said `hello`.
    pub async fn connect(&self) -> Client {
        Client::connect(self.address, &[]).await
    }

    pub async fn hello(&self, credentials: Value) -> Client {
        let mut client = self.connect().await;
        client.hello(credentials).await;
        client
    }

    pub async fn user(&self, id: &str) -> Client {
        self.hello(json!({"token": token(id)})).await
    }

    /// A user who has been welcomed, and then answers no ping until the socket is read again.
    pub async fn silent_user(&self, id: &str) -> Socket {
        let mut socket = open_socket(self.address, &[]).await;
        socket.send(json!({"id": 1, "op": "hello", "token": token(id)}).to_string().into()).await.unwrap();
        let welcome = within("the node replies", socket.next()).await.unwrap().unwrap().to_string();
        assert!(welcome.contains(r#""ok""#), "{id} got {welcome}");
        socket
    }

    /// Users `<stem>0`, `<stem>1` and so on. A busy machine cannot welcome a crowd in time, so some try again.
    pub async fn users(&self, stem: &str, count: usize) -> Vec<Client> {
        futures::future::join_all((0..count).map(async |n| self.user_with_retries(&format!("{stem}{n}")).await)).await
    }

    async fn user_with_retries(&self, id: &str) -> Client {
        let mut retries = 0..3;
        loop {
            let mut client = self.connect().await;
            let mut reply = client.request("hello", json!({"token": token(id)})).await;
            if let Some(welcome) = reply.get_mut("ok") {
                client.welcome = welcome.take();
                return client;
            }
            assert!(reply["error"]["code"] == "unavailable" && retries.next().is_some(), "{id}: hello gave {reply}");
        }
    }

    pub async fn guest(&self, name: &str) -> Client {
        self.hello(json!({"guest": name})).await
    }

    /// A new connection on the session of an earlier one.
    pub async fn resume(&self, earlier: &Client) -> Client {
        self.hello(json!({"session": earlier.welcome["session"]})).await
    }

    pub fn http(&self, method: reqwest::Method, path: &str) -> reqwest::RequestBuilder {
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(PATIENCE).build().unwrap();
        client.request(method, format!("http://{}{path}", self.address))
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

    pub async fn becomes_unready(&self) {
        eventually("the node is not ready", async || self.status("/readyz").await == 503).await;
    }
}
