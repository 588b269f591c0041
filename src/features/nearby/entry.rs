//! A stored location of a user or a place. `lua/lib/location.lua` has the format.

use redis::{Cmd, FromRedisValue, ParsingError, Value};
use serde::Deserialize;

use crate::{protocol::Location, redis::Arguments};

#[derive(Clone, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Entry {
    pub location: Location,
    /// Of the user or the place.
    pub id: String,
    text: String,
}

impl Entry {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What a script makes an entry of, by adding the stamp.
    pub fn unstamped(location: &Location, id: &str) -> String {
        format!("{} {id}", location.to_stored())
    }
}

impl TryFrom<String> for Entry {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, &'static str> {
        let mut words = text.splitn(5, ' ').skip(1);
        let (location, id) = Location::from_stored(&mut words).zip(words.next()).ok_or("not an entry")?;
        Ok(Self { location, id: id.to_owned(), text })
    }
}

impl FromRedisValue for Entry {
    fn from_redis_value(value: Value) -> Result<Self, ParsingError> {
        Ok(String::from_redis_value(value)?.try_into()?)
    }
}

impl Arguments for Entry {
    fn write(&self, out: &mut Cmd) {
        self.text.write(out);
    }
}
