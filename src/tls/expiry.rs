//! Finds when an X.509 certificate expires, which rustls does not tell. RFC 5280, section 4.1, has the layout.

use jiff::{Timestamp, civil::DateTime, tz::Offset};

const VERSION: u8 = 0xa0;
const UTC_TIME: u8 = 0x17;

/// None if `der` is not a certificate.
pub fn not_after(der: &[u8]) -> Option<Timestamp> {
    let (_, certificate) = elements(der).next()?;
    let (_, signed) = elements(certificate).next()?;
    // The serial number, the algorithm and the issuer come first.
    let (_, validity) = elements(signed).skip_while(|(tag, _)| *tag == VERSION).nth(3)?;
    let (tag, time) = elements(validity).nth(1)?;
    let time = str::from_utf8(time).ok()?;
    let century = match tag {
        UTC_TIME if time < "50" => "20",
        UTC_TIME => "19",
        _ => "",
    };
    let time = DateTime::strptime("%Y%m%d%H%M%SZ", format!("{century}{time}")).ok()?;
    // A certificate that never expires says 9999-12-31, which is past the last timestamp.
    Some(Offset::UTC.to_timestamp(time).unwrap_or(Timestamp::MAX))
}

/// The tag and the content of each DER element in `bytes`.
fn elements(mut bytes: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || {
        let (&[tag, first], rest) = bytes.split_first_chunk::<2>()?;
        let (length, rest) = if first < 0x80 {
            (usize::from(first), rest)
        } else {
            let (digits, rest) = rest.split_at_checked(usize::from(first & 0x7f))?;
            (digits.iter().fold(0, |length, digit| (length << 8) | usize::from(*digit)), rest)
        };
        let (content, rest) = rest.split_at_checked(length)?;
        bytes = rest;
        Some((tag, content))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn element(tag: u8, content: &[u8]) -> Vec<u8> {
        [&[tag, 0x82][..], &(content.len() as u16).to_be_bytes(), content].concat()
    }

    fn certificate(tag: u8, time: &str) -> Vec<u8> {
        let validity = element(0x30, &[element(UTC_TIME, b"200101000000Z"), element(tag, time.as_bytes())].concat());
        let before = [VERSION, 0x02, 0x30, 0x30].map(|tag| element(tag, &[])).concat();
        element(0x30, &element(0x30, &[before, validity].concat()))
    }

    #[test]
    fn both_forms_of_a_time_are_read_and_a_part_of_a_certificate_is_not() {
        let read = |tag, time| not_after(&certificate(tag, time)).unwrap();
        assert_eq!(read(UTC_TIME, "491231235959Z").to_string(), "2049-12-31T23:59:59Z");
        assert_eq!(read(0x18, "20500101000000Z").to_string(), "2050-01-01T00:00:00Z");
        assert_eq!(read(0x18, "99991231235959Z"), Timestamp::MAX);
        let whole = certificate(UTC_TIME, "270101000000Z");
        assert!((0..whole.len()).all(|length| not_after(&whole[..length]).is_none()));
    }
}
