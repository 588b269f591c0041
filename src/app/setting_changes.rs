//! Brings what connected users hold up to date when live settings change.

use std::{mem::replace, sync::Arc};

use crate::{
    config::{LiveGame, Table},
    context::Context,
    runtime::Importance,
    session::{Sessions, Topic},
};

pub fn start(Context { game, supervisor, .. }: &Context, sessions: &Arc<Sessions>) {
    supervisor.spawn_worker("setting_changes", Importance::Ordinary, (game.clone(), sessions.clone()), run);
}

async fn run((game, sessions): (LiveGame, Arc<Sessions>)) {
    let (mut changes, mut current) = (game.changes(), game.get());
    while changes.changed().await.is_ok() {
        let before = replace(&mut current, game.get());
        let has_changed = |table| before.written.get(&table) != current.written.get(&table);
        let topics = [(Table::Items, Topic::Items(0)), (Table::Quests, Topic::Quests)];
        let topics = Vec::from_iter(topics.into_iter().filter(|(table, _)| has_changed(*table)));
        let has_new_rules = before.buckets != current.buckets;
        for session in sessions.all().iter().filter(|session| session.is_welcomed()) {
            let user = &session.user.id;
            // A party has a copy of the rules that bar each member, which reading the seat renews.
            if has_new_rules && session.party().is_some() {
                sessions.changes.seats.add(user.clone());
            }
            topics.iter().for_each(|(_, topic)| sessions.changes.paced_topics.add((user.clone(), *topic)));
        }
    }
}
