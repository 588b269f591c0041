//! The binary frames, for games that have serializers of their own. `docs/reference/protocol.md` has the layout.

use bytes::Buf;

use super::types::To;
use crate::{
    delivery::{Frame, binary_frame},
    protocol::{Code, Error, Result, UserId},
};

/// No UTF-8 has this byte, so no JSON starts with it.
const MARK: u8 = 0xFF;

pub fn is_binary(message: &[u8]) -> bool {
    message.first() == Some(&MARK)
}

/// The audience, and the payload.
pub(super) fn read(message: &[u8]) -> Result<(To, &[u8])> {
    let mut rest = message.get(1..).unwrap_or_default();
    let to = match rest.try_get_u8().map_err(|_| cut_short())? {
        0 => To::Others,
        1 => To::Host,
        2 => To::Team,
        3 => {
            let count = rest.try_get_u8().map_err(|_| cut_short())?;
            To::Named((0..count).map(|_| read_id(&mut rest)).collect::<Result<_>>()?)
        }
        _ => return Err(Error::invalid_field("to", "to: the second byte of a binary frame must be 0, 1, 2 or 3")),
    };
    Ok((to, rest))
}

pub(super) fn frame(from: &UserId, payload: &[u8]) -> Frame {
    binary_frame(&[&[MARK, from.len() as u8], from.as_bytes(), payload])
}

/// Takes a length byte, and that many bytes.
pub(super) fn take_short<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = rest.try_get_u8().ok()?;
    rest.split_off(..usize::from(length))
}

fn read_id(rest: &mut &[u8]) -> Result<UserId> {
    let id = str::from_utf8(take_short(rest).ok_or_else(cut_short)?).map_err(|_| "must be UTF-8".into());
    id.and_then(str::parse).map_err(|fault: String| Error::invalid_field("to", format!("to: an id {fault}")))
}

fn cut_short() -> Error {
    Code::BadRequest.because("the binary frame ends before its payload begins")
}
