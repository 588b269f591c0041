//! Finds a list's entries in a text. Nothing here does I/O.

use aho_corasick::AhoCorasick;

use super::fold::Folded;

pub struct Words {
    denied: AhoCorasick,
    allowed: AhoCorasick,
}

impl Words {
    /// Each list has an entry a line.
    pub fn new(denied: &str, allowed: &str) -> anyhow::Result<Self> {
        Ok(Self { denied: searcher(denied)?, allowed: searcher(allowed)? })
    }

    /// The text with a `*` for each character of a match. None if it has no match.
    pub fn mask(&self, text: &str) -> Option<String> {
        let folded = Folded::new(text);
        let mut found: Vec<_> = self.denied.find_overlapping_iter(&folded.text).map(|found| found.range()).collect();
        if found.is_empty() {
            return None;
        }
        for allowed in self.allowed.find_overlapping_iter(&folded.text).map(|found| found.range()) {
            if folded.whole(&allowed).is_some() {
                found.retain(|span| span.start < allowed.start || span.end > allowed.end);
            }
        }
        let mut characters: Vec<_> = found.iter().filter_map(|span| folded.whole(span)).flatten().collect();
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

fn searcher(list: &str) -> anyhow::Result<AhoCorasick> {
    let entries = list.split(['\r', '\n']).map(|line| Folded::new(line).text.trim().to_owned());
    Ok(AhoCorasick::new(entries.filter(|entry| !entry.is_empty()).collect::<std::collections::BTreeSet<_>>())?)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn words() -> Words {
        let denied = "darn\nheck no\nstraße\nバカ\n笨蛋\nдурак\n바보\nकम\nbøh";
        Words::new(denied, "darn good\nバカンス").unwrap()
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
            ("BOH", "***"),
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

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_word_is_masked_between_any_texts_which_stay_as_they_were(before in "\\PC{0,12}", after in "\\PC{0,12}") {
            let text = format!("{before}.darn.{after}");
            let masked = Words::new("darn", "").unwrap().mask(&text).unwrap();
            prop_assert_eq!(masked, format!("{before}.****.{after}"));
        }
    }
}
