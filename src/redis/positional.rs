//! The requests and replies of positional scripts: each field is one item of `ARGV`, or of the returned list.

use bytes::Bytes;
use redis::{Cmd, FromRedisValue, ParsingError, Value};
use serde::{Serialize, de::DeserializeOwned};

use crate::protocol::{Bucket, Channel, Cursor, RoomId, UserId};

/// A value as a script's `ARGV` has it.
pub trait Arguments {
    fn write(&self, out: &mut Cmd);

    fn to_command(&self) -> Cmd {
        // Enough for most requests, which then need no second allocation.
        let mut out = Cmd::with_capacity(8, 384);
        self.write(&mut out);
        out
    }
}

/// Declares a struct whose fields are a script's arguments, in order.
macro_rules! arguments {
    ($(
        $(#[$attribute:meta])* $visibility:vis struct $name:ident $(<$lifetime:lifetime>)? {
            $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $type:ty),* $(,)?
        }
    )*) => {$(
        $(#[$attribute])* $visibility struct $name $(<$lifetime>)? {
            $($(#[$field_attribute])* $field_visibility $field: $type),*
        }

        impl $(<$lifetime>)? $crate::redis::Arguments for $name $(<$lifetime>)? {
            fn write(&self, out: &mut ::redis::Cmd) {
                $($crate::redis::Arguments::write(&self.$field, out);)*
            }
        }
    )*};
}
pub(crate) use arguments;

/// Declares a struct whose fields are the items of the list that a script returns, in order. Lua's `false` is `None`.
macro_rules! replies {
    ($(
        $(#[$attribute:meta])* $visibility:vis struct $name:ident {
            $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $type:ty),* $(,)?
        }
    )*) => {$(
        $(#[$attribute])* $visibility struct $name {
            $($(#[$field_attribute])* $field_visibility $field: $type),*
        }

        impl ::redis::FromRedisValue for $name {
            fn from_redis_value(value: ::redis::Value) -> ::std::result::Result<Self, ::redis::ParsingError> {
                let ($($field,)*): ($($type,)*) = ::redis::FromRedisValue::from_redis_value(value)?;
                Ok(Self { $($field),* })
            }
        }
    )*};
}
pub(crate) use replies;

/// One argument or item that holds JSON.
pub struct AsJson<T>(pub T);

impl<T: Serialize> Arguments for AsJson<T> {
    fn write(&self, out: &mut Cmd) {
        out.arg(serde_json::to_vec(&self.0).expect("requests have string keys"));
    }
}

impl<T: DeserializeOwned> FromRedisValue for AsJson<T> {
    fn from_redis_value(value: Value) -> Result<Self, ParsingError> {
        serde_json::from_slice(&Bytes::from_redis_value(value)?).map(Self).map_err(|error| error.to_string().into())
    }
}

/// One argument for each item. It comes last, and a batched script cannot take it.
pub struct Each<'a, T>(pub &'a [T]);

impl<T: Arguments> Arguments for Each<'_, T> {
    fn write(&self, out: &mut Cmd) {
        self.0.iter().for_each(|item| item.write(out));
    }
}

impl Arguments for () {
    fn write(&self, _: &mut Cmd) {}
}

impl<T: Arguments + ?Sized> Arguments for &T {
    fn write(&self, out: &mut Cmd) {
        T::write(self, out);
    }
}

/// `None` is the empty string, so that the later arguments keep their places.
impl<T: Arguments> Arguments for Option<T> {
    fn write(&self, out: &mut Cmd) {
        match self {
            Some(value) => value.write(out),
            None => "".write(out),
        }
    }
}

macro_rules! written_as {
    (|$value:ident| $written:expr, for $($type:ty),*) => {$(
        impl Arguments for $type {
            fn write(&self, out: &mut Cmd) {
                let $value = self;
                out.arg($written);
            }
        }
    )*};
}
written_as!(|value| value, for bool, u32, u64, usize, i64, f64, str, String, [u8], Vec<u8>);
written_as!(|id| &**id, for UserId, RoomId, Bucket);
written_as!(|value| value.to_string(), for Channel, Cursor);

macro_rules! parsed_from_text {
    ($($type:ty),*) => {$(
        impl FromRedisValue for $type {
            fn from_redis_value(value: Value) -> Result<Self, ParsingError> {
                String::from_redis_value(value)?.parse().map_err(|_| concat!("not a ", stringify!($type)).into())
            }
        }
    )*};
}
parsed_from_text!(UserId, RoomId, Bucket, Channel, Cursor);
