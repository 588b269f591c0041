//! Keeps guilds' names apart, whatever their letter case, spacing or look-alike letters.

use unicode_security::skeleton;

use crate::{
    database::{Connection, values},
    protocol::{Code, ErrorReason, GuildId, Result, text::fold},
};

/// Two names are the same if they share a key.
///
/// One key cannot do it. `I` is a capital `i` and also looks like `l`, so `Fail` and `Fall` would be one name.
pub(super) struct NameKeys {
    pub lower: String,
    pub written: String,
}

impl NameKeys {
    pub fn of(name: &str) -> Self {
        let shape = |text: &str| String::from_iter(skeleton(text).filter(|scalar| !scalar.is_whitespace()));
        // Twice, because a letter's look-alike may be a capital, as that of `0` is.
        let key = |text: &str| shape(&fold(&shape(text)));
        Self { lower: key(&fold(name)), written: key(name) }
    }
}

/// Gives the guild its name, unless another has one like it.
pub(super) async fn claim_name(transaction: &mut Connection, guild: &GuildId, name: &str) -> Result<()> {
    const TAKEN: &str = "SELECT guild_id FROM guilds \
        WHERE (lower_key IN ($2, $3) OR written_key IN ($2, $3)) AND guild_id <> $1 LIMIT 1";
    const RENAME: &str =
        "UPDATE guilds SET name = $2, folded_name = $3, lower_key = $4, written_key = $5 WHERE guild_id = $1";

    let NameKeys { lower, written } = NameKeys::of(name);
    transaction.lock(vec![format!("guild name:{lower}"), format!("guild name:{written}")]).await?;
    if !transaction.fetch::<(String,)>(TAKEN, values![guild, &lower, &written]).await?.is_empty() {
        let taken = Code::Conflict.because("name: another guild has this name, or one that looks like it");
        return Err(taken.reason(ErrorReason::GuildNameTaken).field("name"));
    }
    transaction.execute(RENAME, values![guild, name, fold(name), lower, written]).await.map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clash(one: &str, other: &str) -> bool {
        let [one, other] = [one, other].map(NameKeys::of).map(|keys| [keys.lower, keys.written]);
        one.iter().any(|key| other.contains(key))
    }

    #[test]
    fn a_name_clashes_with_its_disguises() {
        for disguise in [
            "MOON WOLVES",
            "MoonWolves",
            "Moon  Wolves",
            "Moon WoIves",
            "M00n Wo1ves",
            "rnoon wolves",
            "Мооn Wоlvеs",
            "Ｍｏｏｎ Ｗｏｌｖｅｓ",
            "Moon Wol\u{200d}ves",
            "𝐌𝐨𝐨𝐧 𝐖𝐨𝐥𝐯𝐞𝐬",
        ] {
            assert!(clash("Moon Wolves", disguise), "{disguise}");
        }
        assert!(clash("hope", "НОРЕ"));
        assert!(clash("Волки", "ВОЛКИ"));
        assert!(clash("Straße", "STRASSE"));
    }

    #[test]
    fn different_words_are_different_names() {
        for [one, other] in [["Fail", "Fall"], ["Año", "Ano"], ["늑대", "늑대들"], ["Owls 1", "Owls 2"]] {
            assert!(!clash(one, other), "{one}");
        }
    }
}
