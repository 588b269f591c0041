//! The real HAProxy and nginx, on the configurations in `deploy/` with only addresses and paths changed.

use std::fs;
use std::net::SocketAddr;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use tokio::net::TcpStream;

use super::port::Port;
use super::process::Process;
use super::tls::TlsEndpoint;
use super::wait::eventually;

/// A file of `deploy/`.
pub fn deploy_file(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("deploy").join(name)).unwrap()
}

pub struct Balancer {
    _process: Process,
    _port: Port,
    endpoint: TlsEndpoint,
    files: TempDir,
}

impl Balancer {
    pub async fn haproxy(nodes: [SocketAddr; 3]) -> Self {
        let changes = [("bind :443", "bind {address}"), ("/etc/haproxy/", "{dir}/")];
        Self::start("haproxy", "haproxy.cfg", &["-f", "{dir}/config"], &changes, nodes).await
    }

    pub async fn nginx(nodes: [SocketAddr; 3]) -> Self {
        let temporary =
            ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|kind| format!("{kind}_temp_path {{dir}};"));
        let http = format!("http {{ {}", temporary.join(" "));
        let changes = [
            ("listen 443", "listen {address}"),
            ("/etc/nginx/", "{dir}/"),
            ("/run/", "{dir}/"),
            ("http {", &http),
            // One process, which takes no workers with it when it is killed.
            ("worker_processes auto;", "daemon off; master_process off;"),
            ("worker_connections 32768", "worker_connections 512"),
        ];
        Self::start("nginx", "nginx.conf", &["-e", "stderr", "-c", "{dir}/config"], &changes, nodes).await
    }

    async fn start(
        program: &'static str,
        file: &str,
        args: &[&str],
        changes: &[(&str, &str)],
        nodes: [SocketAddr; 3],
    ) -> Self {
        let (port, files) = (Port::reserve(), TempDir::new().unwrap());
        let (address, dir) = (port.address(), files.path().to_str().unwrap());
        let fill = |text: &str| text.replace("{address}", &address.to_string()).replace("{dir}", dir);

        let mut config = deploy_file(file);
        let servers = nodes.iter().zip(1..).map(|(node, n)| (format!("node{n}:8080"), node.to_string()));
        for (old, new) in changes.iter().map(|(old, new)| (old.to_string(), fill(new))).chain(servers) {
            assert!(config.contains(&old), "{file} has no {old}");
            config = config.replace(&old, &new);
        }
        fs::write(files.path().join("config"), config).unwrap();
        let certificate = files.path().join("lobbyd.pem");
        make_certificate(&certificate);

        // Debian keeps both in a folder that is on the PATH of root alone.
        let path = which::which(program).or_else(|_| which::which(format!("/usr/sbin/{program}")));
        let mut command = Process::command(path.unwrap_or_else(|_| panic!("the tests need {program} on PATH")));
        let mut process = Process::spawn(program, command.args(args.iter().map(|arg| fill(arg))));
        eventually("the balancer listens", async || {
            assert!(process.is_running(), "{program} exited");
            TcpStream::connect(address).await.is_ok()
        })
        .await;
        Self { _process: process, _port: port, endpoint: TlsEndpoint::trusting(&certificate, address), files }
    }

    pub fn certificate_file(&self) -> PathBuf {
        self.files.path().join("lobbyd.pem")
    }
}

impl Deref for Balancer {
    type Target = TlsEndpoint;

    fn deref(&self) -> &TlsEndpoint {
        &self.endpoint
    }
}

/// Writes a self-signed certificate for the loopback address and its key to one file.
fn make_certificate(file: &Path) {
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=lobbyd \
                   -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE -keyout -";
    let made = std::process::Command::new("openssl").args(request.split(' ')).output().expect("the tests need openssl");
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    fs::write(file, &made.stdout).unwrap();
}
