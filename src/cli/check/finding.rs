//! One line of the report.

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    Ok,
    /// lobbyd runs, at a risk.
    Warn,
    /// The server would not say.
    Unknown,
    #[strum(serialize = "FAIL")]
    Fail,
}

pub struct Finding(pub Verdict, pub String);

macro_rules! finding {
    ($verdict:ident, $($words:tt)*) => { Finding($crate::cli::check::finding::Verdict::$verdict, format!($($words)*)) };
}
pub(super) use finding;
