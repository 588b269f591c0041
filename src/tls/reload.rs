//! Follows the certificate's files as they are renewed.
//!
//! certbot and Kubernetes replace symbolic links, some of them to folders, which file times and watches can miss. So
//! the files are read again and again, and compared.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use arc_swap::ArcSwap;
use jiff::Timestamp;
use tokio::{task::spawn_blocking, time::sleep};
use tokio_rustls::TlsAcceptor;

use super::certificate::{Certificate, CertificateFiles, Contents};
use crate::telemetry::Metrics;

const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// The two files do not change at once, so they are reported only when they have stayed unusable for this many polls.
const POLLS_BEFORE_REPORT: u64 = 3;

/// The certificate that new connections get. Open connections have no more use for one.
pub struct CurrentCertificate {
    files: CertificateFiles,
    first_contents: Contents,
    certificate: ArcSwap<Certificate>,
}

impl CurrentCertificate {
    pub fn load(files: CertificateFiles) -> Result<Arc<Self>> {
        let first_contents = files.read()?;
        let certificate = ArcSwap::from_pointee(files.parse(&first_contents)?);
        Ok(Arc::new(Self { files, first_contents, certificate }))
    }

    pub fn acceptor(&self) -> TlsAcceptor {
        self.certificate.load().settings.clone().into()
    }

    pub async fn follow_files(self: Arc<Self>, metrics: Arc<Metrics>) {
        let count = |outcome| metrics.tls_reloads.get_or_create(&[("outcome", outcome)]).inc();
        self.announce(&metrics);
        let mut last: Result<Contents, String> = Ok(self.first_contents.clone());
        let (mut fault, mut unchanged_polls) = (None, 0);
        loop {
            sleep(POLL_INTERVAL).await;
            let files = self.files.clone();
            let Ok(read) = spawn_blocking(move || files.read().map_err(|error| format!("{error:#}"))).await else {
                continue;
            };
            if read != last {
                fault = read.as_ref().map_or_else(|cause| Some(cause.clone()), |contents| self.adopt(contents).err());
                (last, unchanged_polls) = (read, 0);
                if fault.is_none() {
                    self.announce(&metrics);
                    count("loaded");
                }
            }
            unchanged_polls += 1;
            if let Some(cause) = fault.take_if(|_| unchanged_polls >= POLLS_BEFORE_REPORT) {
                tracing::error!(cause, "the certificate's files cannot be used, so the last good certificate stays");
                count("failed");
            }
        }
    }

    fn adopt(&self, contents: &Contents) -> Result<(), String> {
        let certificate = self.files.parse(contents).map_err(|error| format!("{error:#}"))?;
        self.certificate.store(Arc::new(certificate));
        Ok(())
    }

    fn announce(&self, metrics: &Metrics) {
        let expires = self.certificate.load().expires;
        metrics.tls_expiry.set(expires.as_second());
        if expires < Timestamp::now() {
            tracing::error!(%expires, "the certificate has expired, so clients will refuse it");
        } else {
            tracing::info!(%expires, "certificate loaded");
        }
    }
}
