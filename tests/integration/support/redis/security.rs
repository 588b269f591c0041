//! TLS with a private CA, and users who have only the rules in `deploy/`.

use std::fs;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use super::server::Kind;

pub const REDIS_RULES: &str = include_str!("../../../../deploy/redis.acl");
const SENTINEL_RULES: &str = include_str!("../../../../deploy/sentinel.acl");
/// That of the default user, which the tests and the servers use and lobbyd is never told.
pub const ADMIN_PASSWORD: &str = "the-administrator";

/// A CA made for one test, and the certificate for 127.0.0.1 that it signed.
pub struct Authority(TempDir);

impl Authority {
    pub fn create() -> Self {
        Self::naming("IP:127.0.0.1")
    }

    /// With a certificate for another name, such as `DNS:localhost`.
    pub fn naming(name: &str) -> Self {
        let dir = TempDir::new().unwrap();
        let certify = |name: &str, options: &str| {
            let key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes";
            let words =
                format!("req -x509 -days 1 {key} -subj /CN={name} -keyout {name}.key -out {name}.pem {options}");
            let output = Command::new("openssl").args(words.split_whitespace()).current_dir(dir.path()).output();
            let output = output.expect("the TLS tests need openssl on PATH");
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        };
        certify("ca", "");
        certify(
            "server",
            &format!("-CA ca.pem -CAkey ca.key -addext subjectAltName={name} -addext basicConstraints=CA:FALSE"),
        );
        Self(dir)
    }

    pub fn ca_file(&self) -> PathBuf {
        self.0.path().join("ca.pem")
    }

    pub fn certificate_file(&self) -> PathBuf {
        self.0.path().join("server.pem")
    }

    pub fn key_file(&self) -> PathBuf {
        self.0.path().join("server.key")
    }
}

pub struct Security {
    pub authority: Option<Authority>,
    pub acl: bool,
}

impl Security {
    pub fn configuration(&self, kind: Kind, port: u16) -> String {
        let mut lines = vec![format!("port {}", if self.authority.is_some() { 0 } else { port })];
        if let Some(Authority(dir)) = &self.authority {
            lines.push(format!("tls-port {port}\ntls-auth-clients no\ntls-replication yes\ntls-cluster yes"));
            for (setting, file) in [("ca-cert", "ca.pem"), ("cert", "server.pem"), ("key", "server.key")] {
                lines.push(format!("tls-{setting}-file {:?}", dir.path().join(file)));
            }
        }
        if self.acl {
            let rules = if kind == Kind::Sentinel { SENTINEL_RULES } else { REDIS_RULES };
            lines.push(format!("{} >{}", rules.trim(), password(kind)));
            lines.push(format!("requirepass {ADMIN_PASSWORD}"));
            lines.extend((kind != Kind::Sentinel).then(|| format!("masterauth {ADMIN_PASSWORD}")));
        }
        lines.join("\n")
    }

    /// The URL that lobbyd is given.
    pub fn url(&self, kind: Kind, address: SocketAddr) -> String {
        self.url_with(&format!("lobbyd:{}", password(kind)), address)
    }

    pub fn administrator(&self, address: SocketAddr) -> redis::Client {
        let url = self.url_with(&format!(":{ADMIN_PASSWORD}"), address);
        let client = match &self.authority {
            Some(authority) => {
                let root_cert = Some(fs::read(authority.ca_file()).unwrap());
                redis::Client::build_with_tls(url, redis::TlsCertificates { client_tls: None, root_cert })
            }
            None => redis::Client::open(url),
        };
        client.unwrap()
    }

    fn url_with(&self, login: &str, address: SocketAddr) -> String {
        let scheme = if self.authority.is_some() { "rediss" } else { "redis" };
        if self.acl { format!("{scheme}://{login}@{address}") } else { format!("{scheme}://{address}") }
    }
}

/// They differ, so that a test notices one being sent in place of the other.
fn password(kind: Kind) -> &'static str {
    if kind == Kind::Sentinel { "for-sentinels" } else { "for-data" }
}
