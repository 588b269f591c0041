//! Finds a list's entries in a text. Nothing here does I/O.

use std::{collections::BTreeMap, ops::Range};

use aho_corasick::AhoCorasick;
use anyhow::{Context, Result};

use super::{
    fold::Folded,
    korean, list,
    spelling::{Alphabet, is_same_spelling},
};
use crate::config::WordList;

pub struct Words {
    denied: Entries,
    allowed: Entries,
}

struct Entries {
    /// Finds bare letters, which several entries can share.
    searcher: AhoCorasick,
    /// For each of the searcher's patterns, the letters of its entries.
    spellings: Vec<Vec<Vec<char>>>,
    alphabet: Alphabet,
}

impl Words {
    /// Takes the text of each file, and the lists of the settings.
    pub fn new(denied: &str, allowed: &str, lists: &[WordList]) -> Result<Self> {
        let mut denied = list::entries(denied).context("chat.filter_file")?;
        let mut allowed = list::entries(allowed).context("chat.filter_allow_file")?;
        for list in lists {
            denied.extend_from_slice(&list.deny);
            allowed.extend_from_slice(&list.allow);
        }
        Ok(Self { denied: Entries::new(denied)?, allowed: Entries::new(allowed)? })
    }

    /// The text with a `*` for each character of a match. None if it has no match.
    pub fn mask(&self, text: &str) -> Option<String> {
        let folded = Folded::new(text);
        let mut found = self.denied.find(&folded, |span, entry| self.denied.alphabet.reads_as(&folded, span, entry));
        if found.is_empty() {
            return None;
        }
        // An allowed word matches only as it is spelt, or allowing a word would also allow
        // the denied entry that differs from it by an accent.
        for allowed in self.allowed.find(&folded, |span, entry| is_same_spelling(&folded.letters[span.clone()], entry))
        {
            found.retain(|span| span.start < allowed.start || span.end > allowed.end);
        }
        let mut characters: Vec<_> = found.iter().flat_map(|span| folded.originals(span)).collect();
        characters.sort_unstable_by_key(|character| character.start);
        characters.dedup();
        let (mut masked, mut copied) = (String::new(), 0);
        for character in &characters {
            masked.extend([&text[copied..character.start], "*"]);
            copied = character.end;
        }
        (!characters.is_empty()).then(|| masked + &text[copied..])
    }
}

impl Entries {
    fn new(entries: Vec<String>) -> Result<Self> {
        let (mut spellings, mut alphabet) = (BTreeMap::<_, Vec<_>>::new(), Alphabet::default());
        for entry in entries {
            let entry = Folded::new(&entry);
            alphabet.learn(&entry);
            let (bare, start) = (entry.bare.trim(), entry.bare.len() - entry.bare.trim_start().len());
            spellings.entry(bare.to_owned()).or_default().push(entry.letters[start..start + bare.len()].to_vec());
        }
        spellings.remove("");
        Ok(Self {
            searcher: AhoCorasick::new(spellings.keys())?,
            spellings: spellings.into_values().collect(),
            alphabet,
        })
    }

    /// The whole words of the text that `is_entry` takes for an entry with the same bare letters.
    fn find(&self, text: &Folded, is_entry: impl Fn(&Range<usize>, &[char]) -> bool) -> Vec<Range<usize>> {
        let found = self.searcher.find_overlapping_iter(&text.bare).filter(|found| {
            let span = found.range();
            is_whole(text, &span)
                && self.spellings[found.pattern().as_usize()].iter().any(|entry| is_entry(&span, entry))
        });
        found.map(|found| found.range()).collect()
    }
}

fn is_whole(text: &Folded, span: &Range<usize>) -> bool {
    let are_endings = |rest: &str| !rest.is_ascii() && korean::are_endings(&text.bare[span.clone()], rest);
    text.is_boundary(span.start)
        && (text.is_boundary(span.end) || text.rest_of_word(span.end, korean::MAX_SYLLABLES).is_some_and(are_endings))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn words() -> Words {
        let denied = "darn\nheck no\nstraße\nバカ\n笨蛋\nдурак\n바보\nकम\nbøh";
        Words::new(denied, "darn good\nバカンス", &[]).unwrap()
    }

    #[test]
    fn disguises_are_seen_through() {
        for (text, masked) in [
            ("Darn!", "****!"),
            ("ＤÀrn", "****"),
            ("oh d\u{200b}a\u{301}r\u{ad}n\u{feff} it", "oh **** it"),
            ("𝐝𝐚𝐫𝐧 ⓓⓐⓡⓝ", "**** ****"),
            ("x_darn_x", "x_****_x"),
            ("HECK \u{3000} NO", "*******"),
            ("STRASSE, Straẞe", "*******, ******"),
            ("おまえﾊﾞｶだ", "おまえ**だ"),
            ("ハ\u{3099}カー", "**ー"),
            ("你是笨\u{200d}蛋darn啊", "你是******啊"),
            ("ДУРА\u{301}К", "*****"),
            ("너 바보", "너 **"),
            ("da\u{1}r\u{80}n\u{3099}", "****"),
            ("BØH", "***"),
            ("dàrn DÁRN dạrn darn🏽", "**** **** **** ****"),
            ("d̶a̶r̶n̶ då\u{200b}rn ｄåｒñ", "**** **** ****"),
            ("darn good, darn", "darn good, ****"),
        ] {
            assert_eq!(words().mask(text).as_deref(), Some(masked), "{text}");
        }
    }

    #[test]
    fn other_words_are_left_alone() {
        for text in
            ["darning", "undarn", "darn2", "darné", "ハカ", "バガ", "バカンス", "дураки", "바봉", "कमी", "d arn", ""]
        {
            assert_eq!(words().mask(text), None, "{text}");
        }
    }

    fn mask(denied: &str, allowed: &str, text: &str) -> String {
        Words::new(denied, allowed, &[]).unwrap().mask(text).unwrap_or_else(|| text.into())
    }

    #[test]
    fn letters_that_a_language_tells_apart_stay_apart() {
        for pair in
            ["bàn bạn", "cac các", "đi di", "hård hard", "hora höra", "ano año", "sik sık", "мой мои", "ハカ バカ"]
        {
            let (one, other) = pair.split_once(' ').unwrap();
            for (entry, innocent) in [(one, other), (other, one)] {
                let stars = "*".repeat(entry.chars().count());
                assert_eq!(mask(entry, "", &format!("{entry} {innocent}")), format!("{stars} {innocent}"));
            }
        }
    }

    #[test]
    fn an_entry_matches_however_its_own_letters_are_typed() {
        assert_eq!(mask("bàn", "", "BÀN ba\u{300}n ｂàｎ ｂａｎ"), "*** *** *** ｂａｎ");
        assert_eq!(mask("kılık\nkilit", "", "KILIK KİLİT KİLİK"), "***** ***** KİLİK");
        assert_eq!(mask("ёлка\nλόγος\nmelocotón", "", "елка ΛΟΓΟΣ melocoton"), "**** ***** *********");
    }

    #[test]
    fn an_accent_that_the_list_uses_makes_another_word() {
        assert_eq!(mask("szar", "", "szár"), "****");
        assert_eq!(mask("szar\nkátyú", "", "szár"), "szár");
        assert_eq!(mask("darn\nbàn", "", "dàrn"), "****");
    }

    #[test]
    fn allowing_a_word_switches_off_no_entry() {
        assert_eq!(mask("bàn", "bạn", "bạn bàn"), "bạn ***");
        assert_eq!(mask("resume", "résumé", "résumé resume rèsume"), "résumé ****** ******");
        assert_eq!(mask("résumé", "resume", "résumé resume"), "****** resume");
    }

    #[test]
    fn a_korean_entry_takes_endings_but_starts_no_other_word() {
        let text = "바보야 바보들아 바보입니다 바보같은 바보였어 바보ㅋㅋ 시발이네 darn이야";
        assert_eq!(mask("바보\n시발\ndarn", "", text), "**야 **들아 **입니다 **같은 **였어 **ㅋㅋ **이네 ****이야");
        let text = "시발점 시발역에서 바라보다 해바보 자위대 바보온달이";
        assert_eq!(mask("바보\n시발\n자위", "", text), text);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_word_is_masked_between_any_texts_which_stay_as_they_were(before in "\\PC{0,12}", after in "\\PC{0,12}") {
            let text = format!("{before}.darn.{after}");
            let masked = Words::new("darn", "", &[]).unwrap().mask(&text).unwrap();
            prop_assert_eq!(masked, format!("{before}.****.{after}"));
        }
    }
}
