//! Strings that players and the backend write.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, de::Error as _};

use super::checks::{TextRule, unless_blank};

/// Declares a string type that is checked once, as it is read. A function after `=>` tidies the text that is kept.
macro_rules! checked_string {
    ($(#[$doc:meta])* $name:ident, $rule:expr $(=> $tidy:expr)? $(, example = $example:literal)?) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        #[serde(try_from = "String")]
        pub struct $name(std::sync::Arc<str>);

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                $rule.check(text)?;
                $(let text = $tidy(text);)?
                Ok(Self(text.into()))
            }
        }

        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                text.parse()
            }
        }

        $crate::protocol::schemas::inline_schema!(for $name = |generator| {
            let schema = $rule.schema(generator.contract());
            $(let schema = $crate::protocol::schemas::with_example(schema, $example);)?
            schema
        });

        impl std::ops::Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str(&self.0)
            }
        }
    };
}
pub(crate) use checked_string;

checked_string!(ChatText, TextRule::Characters(2000));
checked_string!(RoomName, TextRule::RequiredLabel(64));
checked_string!(GuildName, TextRule::RequiredLabel(32) => str::trim);
checked_string!(GuildTag, TextRule::Label(6) => trimmed);
checked_string!(GuildNotice, TextRule::Characters(500));
checked_string!(StatusText, TextRule::Label(100) => unless_blank);
checked_string!(Reason, TextRule::Characters(200));
checked_string!(Nonce, TextRule::Bytes(64));
checked_string!(Password, TextRule::Characters(128));
checked_string!(SharedCode, TextRule::RequiredLabel(64) => str::trim);
checked_string!(
    /// Where a game server listens, in whatever form the game uses.
    Address,
    TextRule::Line(256)
);

fn trimmed(text: &str) -> &str {
    unless_blank(text).trim()
}

/// Reads `""` as absent, which is how engines without optional strings leave one out.
///
/// The field also needs `#[serde(default)]`, which makes its schema allow `""` too.
pub fn blank_is_none<'de, D, T>(input: D) -> Result<Option<T>, D::Error>
where
    D: Deserializer<'de>,
    T: FromStr<Err: fmt::Display>,
{
    let text = Option::<String>::deserialize(input)?.filter(|text| !text.is_empty());
    text.map(|text| text.parse().map_err(D::Error::custom)).transpose()
}
