//! Text without what a reader would not notice or mind: letter case, width, accents and invisible characters.

use std::ops::Range;

use icu_normalizer::DecomposingNormalizerBorrowed;
use icu_properties::{
    CodePointMapData, CodePointSetData,
    props::{DefaultIgnorableCodePoint, GeneralCategory, GeneralCategoryGroup, Script},
};

const END_OF_CYRILLIC: char = '\u{530}';

pub struct Folded {
    pub text: String,
    /// For each character of the original that left something: where that starts here, and where it stood there.
    /// The marks that it carries and the invisible characters behind it count as part of it.
    pieces: Vec<(usize, usize)>,
    original_len: usize,
}

impl Folded {
    pub fn new(original: &str) -> Self {
        let (text, pieces) = (String::with_capacity(original.len()), Vec::with_capacity(original.len()));
        let mut folded = Self { text, pieces, original_len: original.len() };
        for (place, character) in original.char_indices() {
            let start = folded.text.len();
            folded.push(character);
            if folded.text[start..].starts_with(|first| !is_mark(first)) {
                folded.pieces.push((start, place));
            }
        }
        folded
    }

    /// Where the original has each character of `span`. None if it starts or ends inside a word or a character.
    pub fn whole(&self, span: &Range<usize>) -> Option<Vec<Range<usize>>> {
        let piece_at = |at: usize| match self.pieces.binary_search_by_key(&at, |(start, _)| *start) {
            Err(last) if at == self.text.len() => Some(last),
            found => found.ok().filter(|&piece| piece == 0 || !self.joins(piece)),
        };
        let place = |piece: usize| self.pieces.get(piece).map_or(self.original_len, |(_, place)| *place);
        Some((piece_at(span.start)?..piece_at(span.end)?).map(|piece| place(piece)..place(piece + 1)).collect())
    }

    /// Whether the piece goes on with a word that the one before it is part of.
    fn joins(&self, piece: usize) -> bool {
        self.pieces[piece - 1..=piece].iter().all(|(start, _)| self.text[*start..].starts_with(is_in_spaced_word))
    }

    fn push(&mut self, character: char) {
        if character.is_whitespace() {
            self.text.extend((!self.text.ends_with(' ')).then_some(' '));
        } else if character.is_control() || is_mark(character) && self.text.ends_with(|base| base < END_OF_CYRILLIC) {
            // No mark makes another letter of a Latin, Greek or Cyrillic one.
        } else if character.is_ascii() {
            self.text.push(character.to_ascii_lowercase());
        } else if !CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(character) {
            let parts = DecomposingNormalizerBorrowed::new_nfkd().normalize_iter([character].into_iter());
            // There and back again, which also unites ß with ss and ς with σ.
            let caseless = parts.flat_map(char::to_lowercase).flat_map(char::to_uppercase).flat_map(char::to_lowercase);
            self.text.extend(caseless.filter(|&part| !is_accent(part)).map(without_stroke));
        }
    }
}

fn is_mark(character: char) -> bool {
    !character.is_ascii()
        && GeneralCategoryGroup::Mark.contains(CodePointMapData::<GeneralCategory>::new().get(character))
}

/// Other marks make another letter: the voicing of kana, and the vowels of Indic scripts and Thai.
fn is_accent(character: char) -> bool {
    const ARABIC_STRETCH: char = '\u{640}';
    let script = CodePointMapData::<Script>::new().get(character);
    character == ARABIC_STRETCH
        || is_mark(character)
            && [Script::Inherited, Script::Hebrew, Script::Arabic, Script::Cyrillic].contains(&script)
            && !matches!(character, '\u{3099}' | '\u{309a}')
}

/// Unicode does not decompose these, and readers take them for accented letters all the same.
fn without_stroke(letter: char) -> char {
    match letter {
        'ø' => 'o',
        'ł' => 'l',
        'đ' => 'd',
        'ħ' => 'h',
        other => other,
    }
}

fn is_in_spaced_word(character: char) -> bool {
    // The marks that lengthen or repeat kana belong to no one script.
    const UNSPACED: [Script; 9] = [
        Script::Han,
        Script::Hiragana,
        Script::Katakana,
        Script::Bopomofo,
        Script::Thai,
        Script::Lao,
        Script::Khmer,
        Script::Myanmar,
        Script::Common,
    ];
    character.is_ascii_alphanumeric()
        || character.is_alphanumeric() && !UNSPACED.contains(&CodePointMapData::<Script>::new().get(character))
}
