//! What `lobbyd check` says of the certificate's files.

use std::os::unix::fs::MetadataExt;

use jiff::{SignedDuration, Timestamp};

use super::finding::{Finding, finding};
use crate::{config::Http, tls::CertificateFiles};

/// certbot renews a certificate of 90 days when 30 are left.
const RENEWAL_OVERDUE: SignedDuration = SignedDuration::from_hours(7 * 24);

/// Nothing for a node that serves no TLS.
pub fn examine(http: &Http) -> Option<Finding> {
    let expires = match CertificateFiles::of(http)?.load() {
        Ok(certificate) => certificate.expires,
        Err(error) => return Some(finding!(Fail, "{error:#}")),
    };
    let (key_file, left) = (http.tls_key_file.as_ref()?, expires.duration_since(Timestamp::now()));
    Some(if left.is_negative() {
        finding!(Fail, "it expired at {expires}; renew it")
    } else if left < RENEWAL_OVERDUE {
        finding!(Warn, "it expires at {expires}; see that it is being renewed")
    } else if key_file.metadata().is_ok_and(|found| found.mode() & 0o004 != 0) {
        finding!(Warn, "every user can read {}; run chmod o-r on it", key_file.display())
    } else {
        finding!(Ok, "fits its key, and expires at {expires}")
    })
}
