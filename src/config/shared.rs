//! The settings on which all nodes must agree.

use std::{collections::BTreeMap, fmt::Debug};

use sha2::{Digest, Sha256};
use strum::VariantArray;

use super::{
    game::Table,
    settings::{Chat, Config, Rooms},
    values::Secrets,
};

impl Config {
    /// A short digest of each section, from what was read, so that its spelling and its source do not count.
    /// Secrets, paths and the section `limits` may differ between nodes, and are left out.
    pub fn shared_digests(&self) -> BTreeMap<String, String> {
        let chat = Chat { filter_file: None, filter_allow_file: None, ..self.chat.clone() };
        let rooms = Rooms { ticket_secret: Secrets::default(), ticket_secret_file: None, ..self.rooms.clone() };
        let sections: &[(&str, &dyn Debug)] = &[
            ("ratings", &self.ratings),
            ("cards", &self.cards),
            ("chat", &chat),
            ("social", &self.social),
            ("moderation", &self.moderation),
            ("presence", &self.presence),
            ("rooms", &rooms),
            ("parties", &self.parties),
            ("lobby.score", &self.lobby.score),
            ("saves", &self.saves),
            ("guilds", &self.guilds),
            ("nearby", &self.nearby),
            ("activity", &self.activity),
            ("offline", &self.offline),
        ];
        let digest = |section: &dyn Debug| hex::encode(&Sha256::digest(format!("{section:?}"))[..4]);
        let tables = Table::VARIANTS.iter().map(|&table| (table.to_string(), digest(self.game.table(table))));
        tables.chain(sections.iter().map(|(name, section)| (name.to_string(), digest(section)))).collect()
    }
}
