//! How codes are spelt. A batch stores only a secret, from which each of its codes follows.
//!
//! A code of a batch is 16 characters of Crockford's base 32. The first four are the batch's tag, by which it is found.
//! The next four are the code's number under a mask, and the last eight are a MAC of that number, which also makes the
//! mask. So one code tells nothing of another, and a guess at a batch of a million is right once in 2^40 tries.

use hmac::{Hmac, KeyInit, Mac};
use rand::seq::IndexedRandom;
use sha2::Sha256;

use crate::protocol::text::fold;

pub const MAX_CODES: u64 = 1_000_000;

const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const TAG_LENGTH: usize = 4;
const BODY_LENGTH: usize = 12;
const NUMBER_BITS: u32 = 20;
const MAC_BITS: u32 = 40;

/// What is compared of a code: no letter case, width, spaces or hyphens, nor the apostrophe that the CSV may add.
pub fn normalize(typed: &str) -> String {
    let is_separator = |c: char| c.is_whitespace() || matches!(c, '-' | '\u{2010}'..='\u{2015}' | '\u{2212}');
    fold(typed).replace(is_separator, "").trim_start_matches('\'').into()
}

/// It starts with a letter, so that no spreadsheet takes a code for a number or a date.
pub fn random_tag() -> String {
    let pick = |place| if place == 0 { &ALPHABET[10..] } else { &ALPHABET[..] }.choose(&mut rand::rng());
    (0..TAG_LENGTH).filter_map(pick).map(|byte| char::from(*byte)).collect()
}

/// The tag and the rest of a normalized code, if it has the shape of a batch's.
pub fn split(code: &str) -> Option<(String, u64)> {
    let read = |c: char| match c.to_ascii_uppercase() {
        'O' => Some(0),
        'I' | 'L' => Some(1),
        c => ALPHABET.iter().position(|known| char::from(*known) == c),
    };
    let digits: Vec<_> = code.chars().map(read).collect::<Option<_>>()?;
    let (tag, body) = digits.split_at_checked(TAG_LENGTH).filter(|(_, body)| body.len() == BODY_LENGTH)?;
    let tag = tag.iter().map(|digit| char::from(ALPHABET[*digit])).collect();
    Some((tag, body.iter().fold(0, |bits, digit| bits << 5 | *digit as u64)))
}

pub struct Generator {
    tag: String,
    key: Hmac<Sha256>,
}

impl Generator {
    pub fn new(tag: &str, secret: &str) -> Self {
        Self { tag: tag.into(), key: Hmac::new_from_slice(secret.as_bytes()).expect("HMAC takes a key of any size") }
    }

    /// As in `K7QD-2M4X-9RTB-0AFH`.
    pub fn code(&self, number: u64) -> String {
        let (body, mut code) = (self.body(number), self.tag.clone());
        for place in (0..BODY_LENGTH).rev() {
            code.extend((place % 4 == 3).then_some('-'));
            code.push(ALPHABET[(body >> (5 * place)) as usize % 32].into());
        }
        code
    }

    /// None unless this generator made the body, which [`split`] gives.
    pub fn number(&self, body: u64) -> Option<u64> {
        let number = body >> MAC_BITS ^ self.mask(body % (1 << MAC_BITS));
        (self.body(number) == body).then_some(number)
    }

    fn body(&self, number: u64) -> u64 {
        let mac = self.hash(b"code", number, MAC_BITS);
        (number ^ self.mask(mac)) << MAC_BITS | mac
    }

    fn mask(&self, mac: u64) -> u64 {
        self.hash(b"mask", mac, NUMBER_BITS)
    }

    fn hash(&self, purpose: &[u8], input: u64, bits: u32) -> u64 {
        let hash = self.key.clone().chain_update(purpose).chain_update(input.to_be_bytes()).finalize().into_bytes();
        hash[..8].iter().fold(0, |bits, byte| bits << 8 | u64::from(*byte)) >> (64 - bits)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn number_of(generator: &Generator, typed: &str) -> Option<u64> {
        split(&normalize(typed)).filter(|(tag, _)| *tag == generator.tag).and_then(|(_, body)| generator.number(body))
    }

    /// Codes are printed on boxes, so a later version must make the same ones.
    #[test]
    fn a_secret_always_gives_the_same_codes() {
        let generator = Generator::new("K7QD", "secret");
        assert_eq!([1, MAX_CODES].map(|number| generator.code(number)), ["K7QD-0TAK-A2Y4-6TZZ", "K7QD-J46E-WNY6-022G"]);
    }

    #[test]
    fn a_shared_code_reads_the_same_however_it_is_typed() {
        for typed in ["Spring-2027", " SPRING 2027\n", "ｓｐｒｉｎｇ－２０２７", "'spring–2027", "SPRİNG\u{a0}2027"]
        {
            assert_eq!(normalize(typed), "spring2027");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_code_gives_its_number_and_no_changed_one_gives_any(number in 1..=MAX_CODES, place in 5..19_usize) {
            let generator = Generator::new("K7QD", "secret");
            let code = generator.code(number);
            let misread = code.to_lowercase().replace('0', "o").replace('1', "l").replace('-', " ");
            prop_assert_eq!(number_of(&generator, &misread), Some(number));
            prop_assert_eq!(number_of(&Generator::new("K7QD", "other"), &code), None);

            let mut changed = code.clone();
            changed.replace_range(place..=place, if code[place..].starts_with('Z') { "Y" } else { "Z" });
            prop_assert_eq!(number_of(&generator, &changed), None);
        }
    }
}
