//! One PostgreSQL server, with a port and a folder that outlive it.

use std::fs::{self, File};
use std::net::SocketAddr;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use parking_lot::Mutex;
use tempfile::TempDir;

use super::port::Port;
use super::process::Process;
use super::wait::{PATIENCE, eventually};

/// PostgreSQL refuses to run as root, so root's tests run it as this user.
const NOBODY: u32 = 65_534;

/// Without `fsync` a commit still survives the server's death, though not the machine's.
const SETTINGS: &str = "listen_addresses = '127.0.0.1'\nunix_socket_directories = ''\nshared_buffers = 16MB\n\
                        dynamic_shared_memory_type = mmap\nfsync = off\njit = off\nlc_messages = 'C'\n";

/// Nodes get no more rights than the docs ask for.
const ACCOUNT: &str = "CREATE ROLE lobbyd LOGIN\nCREATE DATABASE lobbyd OWNER lobbyd\n";

/// The folder of the server's programs. Debian keeps it off the PATH, with one for each version.
static PROGRAMS: LazyLock<PathBuf> = LazyLock::new(|| {
    let on_path = which::which("initdb").ok().and_then(|path| Some(path.canonicalize().ok()?.parent()?.to_owned()));
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let versions = versions.filter_map(|entry| Some((entry.file_name().to_str()?.parse::<u32>().ok()?, entry.path())));
    let newest = versions.filter(|(_, path)| path.join("bin/initdb").exists()).max();
    on_path.or(newest.map(|(_, path)| path.join("bin"))).expect("install PostgreSQL, and put its initdb on the PATH")
});

/// `initdb` takes seconds, so each server starts from a copy of a data folder that is kept between runs.
static TEMPLATE: LazyLock<PathBuf> = LazyLock::new(|| {
    let version = run(Command::new(PROGRAMS.join("postgres")).arg("--version"));
    let digest = crc16::State::<crc16::XMODEM>::calculate(format!("{version}{ACCOUNT}").as_bytes());
    let kept = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let template = kept.join(format!("postgres-{digest:04x}"));
    if !template.exists() {
        let dir = server_folder();
        let options = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--wal-segsize=1"];
        run(command("initdb", dir.path()).args(options).args(["--no-sync", "data"]));
        fs::write(dir.path().join("account.sql"), ACCOUNT).unwrap();
        let account = File::open(dir.path().join("account.sql")).unwrap();
        run(command("postgres", dir.path()).args(["--single", "-F", "-D", "data", "postgres"]).stdin(account));
        fs::create_dir_all(kept).unwrap();
        let whole = TempDir::new_in(kept).unwrap();
        copy(&dir.path().join("data"), &whole.path().join("data"), None);
        // Another process may have been first.
        let _ = fs::rename(whole.path().join("data"), &template);
    }
    template
});

pub struct Postgres {
    process: Mutex<Option<Process>>,
    port: Port,
    dir: TempDir,
}

impl Postgres {
    pub(super) async fn new() -> Self {
        let dir = server_folder();
        let (data, owner) = (dir.path().join("data"), other_user(dir.path()));
        tokio::task::spawn_blocking(move || copy(&TEMPLATE, &data, owner)).await.unwrap();
        let server = Self { process: Mutex::default(), port: Port::reserve(), dir };
        server.configure(&format!("{SETTINGS}port = {}", server.port.number));
        server.start().await;
        server
    }

    /// Adds to the file that the next start reads.
    pub fn configure(&self, lines: &str) {
        let file = self.dir.path().join("data/postgresql.conf");
        fs::write(&file, format!("{}{lines}\n", fs::read_to_string(&file).unwrap())).unwrap();
    }

    pub fn address(&self) -> SocketAddr {
        self.port.address()
    }

    /// Starts a server that was stopped or killed.
    pub async fn start(&self) {
        assert!(!self.is_started(), "PostgreSQL is running already");
        let spawn = || Process::spawn("postgres", command("postgres", self.dir.path()).args(["-D", "data"]));
        *self.process.lock() = Some(spawn());
        eventually("PostgreSQL is ready", async || {
            let mut process = self.process.lock();
            let process = process.as_mut().unwrap();
            if !process.is_running() {
                // The last processes of a killed server may take a moment to go.
                assert!(process.stderr().contains("pre-existing shared memory"), "PostgreSQL exited");
                *process = spawn();
            }
            process.stderr().contains("ready to accept connections")
        })
        .await;
    }

    pub fn is_started(&self) -> bool {
        self.process.lock().is_some()
    }

    /// Stops cleanly, closing every connection.
    pub async fn stop(&self) {
        let mut process = self.process.lock().take().unwrap();
        process.signal(Signal::SIGINT);
        assert!(process.exited().await.success());
    }

    /// Ends every process at once. The next start recovers what was committed.
    pub fn kill(&self) {
        self.signal_all(Signal::SIGKILL);
        *self.process.lock() = None;
    }

    /// Connections stay open, and nothing is answered.
    pub fn pause(&self) {
        self.signal_all(Signal::SIGSTOP);
    }

    pub fn resume(&self) {
        self.signal_all(Signal::SIGCONT);
    }

    pub fn log(&self) -> String {
        self.process.lock().as_ref().map(Process::stderr).unwrap_or_default()
    }

    /// Each connection is a process in a group of its own. The parent stands still meanwhile, so that it starts
    /// and reaps none.
    fn signal_all(&self, signal: Signal) {
        let mut process = self.process.lock();
        let process = process.as_mut().expect("PostgreSQL is running");
        process.signal(Signal::SIGSTOP);
        let children = Command::new("pgrep").args(["-P", &process.id().to_string()]).output().expect("pgrep runs");
        for child in String::from_utf8_lossy(&children.stdout).split_whitespace() {
            let _ = kill(Pid::from_raw(child.parse().unwrap()), signal);
        }
        process.signal(signal);
    }
}

impl Drop for Postgres {
    /// A server that is killed leaves its shared memory behind, and one that is told to quit does not.
    fn drop(&mut self) {
        if !self.process.get_mut().as_mut().is_some_and(Process::is_running) {
            return;
        }
        self.resume();
        let (process, began) = (self.process.get_mut().as_mut().unwrap(), Instant::now());
        process.signal(Signal::SIGQUIT);
        while process.is_running() && began.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

/// A new folder that belongs to the user who runs the server.
fn server_folder() -> TempDir {
    let dir = TempDir::new().unwrap();
    if dir.path().metadata().unwrap().uid() == 0 {
        chown(dir.path(), Some(NOBODY), Some(NOBODY)).unwrap();
    }
    dir
}

/// The owner of a server's folder, if that is not the test's own user.
fn other_user(dir: &Path) -> Option<u32> {
    (dir.metadata().unwrap().uid() == NOBODY).then_some(NOBODY)
}

fn command(program: &str, dir: &Path) -> Command {
    let mut command = Process::command(PROGRAMS.join(program));
    if let Some(user) = other_user(dir) {
        command.uid(user).gid(user);
    }
    command.current_dir(dir).env_clear().env("LC_ALL", "C");
    command
}

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn copy(from: &Path, to: &Path, owner: Option<u32>) {
    if from.is_dir() {
        fs::create_dir(to).unwrap();
        fs::set_permissions(to, fs::Permissions::from_mode(0o700)).unwrap();
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            copy(&entry.path(), &to.join(entry.file_name()), owner);
        }
    } else {
        fs::copy(from, to).unwrap();
    }
    chown(to, owner, owner).unwrap();
}
