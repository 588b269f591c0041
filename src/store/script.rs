use std::sync::OnceLock;

/// A Lua script, compiled in with the libraries that it uses in front of it.
pub struct Script {
    pub name: &'static str,
    pub(super) source: &'static str,
    sha: OnceLock<String>,
}

impl Script {
    pub const fn new(name: &'static str, source: &'static str) -> Self {
        Self { name, source, sha: OnceLock::new() }
    }

    pub(super) fn sha(&self) -> &str {
        self.sha.get_or_init(|| redis::Script::new(self.source).get_hash().into())
    }
}

/// `script!("chat/send", ["clock", "batch"])` is `lua/chat/send.lua` behind those files of `lua/lib`.
///
/// The shebang makes Redis refuse a script before it starts, not midway, on a replica or when out of memory.
/// `allow_oom` is for those that read, renew or free. None is marked read-only: a demoted primary would answer it.
macro_rules! script {
    ($name:literal, [$($library:literal),*]) => {
        $crate::store::script!(@ "#!lua\n", $name, [$($library),*])
    };
    ($name:literal, [$($library:literal),*], allow_oom) => {
        $crate::store::script!(@ "#!lua flags=allow-oom\n", $name, [$($library),*])
    };
    (@ $shebang:literal, $name:literal, [$($library:literal),*]) => {
        $crate::store::Script::new($name, concat!(
            $shebang,
            $(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/lua/lib/", $library, ".lua")),)*
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/lua/", $name, ".lua")),
        ))
    };
}
pub(crate) use script;

/// A script's `ARGV`.
macro_rules! args {
    ($($argument:expr),* $(,)?) => {{
        #[allow(unused_mut, reason = "some scripts take no arguments")]
        let mut arguments = redis::Cmd::new();
        $(arguments.arg($argument);)*
        arguments
    }};
}
pub(crate) use args;
