//! Reads a certificate and its key from PEM files.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, anyhow, ensure};
use jiff::Timestamp;
use rustls::{
    InconsistentKeys, ServerConfig,
    crypto::aws_lc_rs::default_provider,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};

use super::expiry::not_after;
use crate::config::Http;

const MAX_FILE_BYTES: u64 = 1 << 20;

pub struct Certificate {
    pub settings: Arc<ServerConfig>,
    pub expires: Timestamp,
}

#[derive(Clone)]
pub struct CertificateFiles {
    chain: PathBuf,
    key: PathBuf,
}

/// What the two files held at one moment.
#[derive(Clone, PartialEq)]
pub(super) struct Contents {
    chain: Vec<u8>,
    key: Vec<u8>,
}

impl CertificateFiles {
    /// None if the node serves no TLS.
    pub fn of(http: &Http) -> Option<Self> {
        Some(Self { chain: http.tls_cert_file.clone()?, key: http.tls_key_file.clone()? })
    }

    pub fn load(&self) -> Result<Certificate> {
        self.parse(&self.read()?)
    }

    pub(super) fn read(&self) -> Result<Contents> {
        Ok(Contents { chain: read("http.tls_cert_file", &self.chain)?, key: read("http.tls_key_file", &self.key)? })
    }

    pub(super) fn parse(&self, contents: &Contents) -> Result<Certificate> {
        let (chain_file, key_file) = (self.chain.display(), self.key.display());
        // The parser's own errors can quote a line of the file, which may be the key.
        let chain: Vec<_> = CertificateDer::pem_slice_iter(&contents.chain)
            .collect::<Result<_, _>>()
            .map_err(|_| anyhow!("http.tls_cert_file: {chain_file} is cut short, or is not valid PEM"))?;
        let expires = chain.first().and_then(|own| not_after(own));
        let expires = expires.with_context(|| format!("http.tls_cert_file: {chain_file} has no certificate in PEM"))?;
        let key = PrivateKeyDer::from_pem_slice(&contents.key)
            .map_err(|_| anyhow!("http.tls_key_file: {key_file} has no private key in PEM without a passphrase"))?;

        let builder = ServerConfig::builder_with_provider(default_provider().into());
        let builder = builder.with_safe_default_protocol_versions()?.with_no_client_auth();
        let mut settings = builder.with_single_cert(chain, key).map_err(|error| match error {
            rustls::Error::InconsistentKeys(InconsistentKeys::KeyMismatch) => {
                anyhow!("http.tls_key_file: {key_file} is not the key of the first certificate in {chain_file}")
            }
            rustls::Error::InvalidCertificate(_) => anyhow!("http.tls_cert_file: cannot use {chain_file}: {error}"),
            _ => anyhow!("http.tls_key_file: cannot use {key_file}: {error}"),
        })?;
        settings.alpn_protocols = vec![b"http/1.1".to_vec()];
        Ok(Certificate { settings: Arc::new(settings), expires })
    }
}

fn read(setting: &str, path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    let length = read.with_context(|| format!("{setting}: cannot read {}", path.display()))?;
    ensure!(length as u64 <= MAX_FILE_BYTES, "{setting}: {} is larger than 1 MiB", path.display());
    Ok(bytes)
}
