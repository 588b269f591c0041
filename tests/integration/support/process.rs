//! A child process that cannot outlive its test.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::process::{Child, Command, ExitStatus, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tempfile::TempDir;

use super::wait::eventually;

pub struct Process {
    label: &'static str,
    child: Child,
    /// Output goes to files, so that a child never blocks on a full pipe.
    output: TempDir,
}

impl Process {
    /// Where `setpriv` exists, the child also dies if the test binary is killed and no destructor runs.
    pub fn command(program: impl AsRef<OsStr>) -> Command {
        let Ok(setpriv) = which::which("setpriv") else { return Command::new(program) };
        let mut command = Command::new(setpriv);
        command.args(["--pdeathsig", "KILL"]).arg(program);
        command
    }

    pub fn spawn(label: &'static str, command: &mut Command) -> Self {
        let output = TempDir::new().unwrap();
        let file = |name| File::create(output.path().join(name)).unwrap();
        let child = command.stdin(Stdio::null()).stdout(file("stdout")).stderr(file("stderr")).spawn();
        Self { label, child: child.unwrap_or_else(|error| panic!("cannot start {label}: {error}")), output }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn stdout(&self) -> String {
        self.read("stdout")
    }

    pub fn stderr(&self) -> String {
        self.read("stderr")
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.output.path().join(name)).unwrap()).into_owned()
    }

    /// Waits until `find` recognises a complete line of either stream.
    pub async fn expect_line<T>(&mut self, what: &str, find: impl Fn(&str) -> Option<T>) -> T {
        let mut found = None;
        eventually(what, async || {
            let running = self.is_running();
            let streams = [self.stdout(), self.stderr()];
            let lines = streams.iter().flat_map(|stream| stream.split_inclusive('\n'));
            found = lines.filter_map(|line| line.strip_suffix('\n')).find_map(&find);
            assert!(running || found.is_some(), "{} exited before {what}", self.label);
            found.is_some()
        })
        .await;
        found.unwrap()
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    pub fn signal(&mut self, signal: Signal) {
        // The id of a child that has been reaped may belong to a stranger by now.
        assert!(self.is_running(), "{} has already exited", self.label);
        kill(Pid::from_raw(self.child.id() as i32), signal).unwrap();
    }

    pub fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    pub async fn exited(&mut self) -> ExitStatus {
        eventually(&format!("{} exits", self.label), async || !self.is_running()).await;
        self.child.wait().unwrap()
    }

    pub fn resident_kib(&self) -> u64 {
        let pid = self.child.id().to_string();
        let figure = match fs::read_to_string(format!("/proc/{pid}/status")) {
            Ok(status) => status.split_once("VmRSS:").unwrap().1.to_owned(),
            Err(_) => {
                String::from_utf8(Command::new("ps").args(["-o", "rss=", "-p", &pid]).output().unwrap().stdout).unwrap()
            }
        };
        figure.split_whitespace().next().unwrap().parse().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        let stderr = self.stderr();
        if std::thread::panicking() {
            let lines: Vec<_> = stderr.lines().collect();
            if !lines.is_empty() {
                eprintln!("--- {} {} ---", self.label, self.child.id());
                eprintln!("{}", lines[lines.len().saturating_sub(20)..].join("\n"));
            }
        } else {
            // A panic in one task leaves the process running, so a test could pass over it.
            assert!(!stderr.contains("panicked at"), "{} panicked:\n{stderr}", self.label);
        }
    }
}
