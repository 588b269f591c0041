//! The certificate with which a node serves `https://` and `wss://`.

mod certificate;
mod expiry;
mod reload;

pub use certificate::CertificateFiles;
pub use reload::CurrentCertificate;
