//! Field types that check their limits and read JSON as game engines write it.

mod checks;
pub mod strict;
mod strings;
mod values;

pub use checks::too_large;
pub(super) use checks::{EMPTY, TOO_LARGE, TextRule, encoded_len};
pub(super) use strings::checked_string;
pub use strings::{
    Address, ChatText, GuildName, GuildNotice, GuildTag, Nonce, Password, Reason, RoomName, SharedCode, StatusText,
    blank_is_none,
};
pub use values::{Int, Json, MAX_SAFE_INTEGER, Object, list, optional_list, page_size, whole};
