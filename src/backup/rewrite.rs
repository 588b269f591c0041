//! Changes a backup's rows for the users who are renamed or have been erased.

use std::collections::HashMap;

use anyhow::Result;
use serde_json::Value as Json;

use super::{
    cards,
    clashes::CHANGES,
    columns::{Role, at, roles},
    mentions::{users_in, visit_channel, visit_json},
};
use crate::{
    database::{Connection, Row, Table, Value},
    features::cards::{UNNAMED_CARDS, unnamed_key},
    jobs::SCHEDULED_SHARDS,
    personal_data::{ERASED_NAME, scrub},
    protocol::text::fold,
    redis::{digest, shard_of},
};

struct Change {
    name: Option<String>,
    is_erased: bool,
    new_id: Option<String>,
    new_name: Option<String>,
}

/// Those of the users whom some rows name.
struct Changes(HashMap<String, Change>);

pub async fn rewrite(transaction: &mut Connection, table: &Table, mut rows: Vec<Row>) -> Result<Vec<Row>> {
    if table.name == UNNAMED_CARDS.name {
        return rewrite_unnamed_cards(transaction, rows).await;
    }
    let changes = Changes::read(transaction, &users_in(table, &rows)).await?;
    rows.retain(|row| !changes.drops(table, row));
    rows.iter_mut().for_each(|row| changes.apply(table, row));
    Ok(rows)
}

async fn rewrite_unnamed_cards(transaction: &mut Connection, mut rows: Vec<Row>) -> Result<Vec<Row>> {
    let owners = cards::owners(transaction, &rows).await?;
    let changes = Changes::read(transaction, &Vec::from_iter(owners.values().map(|user| [user.clone()]))).await?;
    rows.retain_mut(|row| {
        let change = row[1].as_str().and_then(|digest| changes.0.get(owners.get(digest)?));
        if let Some((shard, digest)) = change.and_then(|change| change.new_id.as_deref()).map(unnamed_key) {
            (row[0], row[1]) = ((shard as u64).into(), digest.into());
        }
        change.is_none_or(|change| !change.is_erased)
    });
    Ok(rows)
}

impl Change {
    /// A copy of an earlier name, or a name that the backend gave, did not clash.
    fn name_for(&self, copy: &str) -> Option<&str> {
        if self.is_erased {
            Some(ERASED_NAME)
        } else {
            self.new_name.as_deref().filter(|_| self.name.as_deref() == Some(copy))
        }
    }
}

impl Changes {
    async fn read(transaction: &mut Connection, users: &[[String; 1]]) -> Result<Self> {
        let read = |row: &Row| {
            let text = |place: usize| row[place].as_str().map(String::from);
            let is_erased = row[2].as_i64().is_some();
            Some((text(0)?, Change { name: text(1), is_erased, new_id: text(3), new_name: text(4) }))
        };
        Ok(Self(transaction.select(&CHANGES, 1, users).await?.iter().filter_map(read).collect()))
    }

    fn of(&self, user: &Value) -> Option<&Change> {
        self.0.get(user.as_str()?)
    }

    fn is_erased(&self, user: &Value) -> bool {
        self.of(user).is_some_and(|change| change.is_erased)
    }

    fn new_id(&self, user: &Value) -> Option<&str> {
        self.of(user)?.new_id.as_deref()
    }

    fn drops(&self, table: &Table, row: &Row) -> bool {
        let cell = |column| &row[at(table, column)];
        roles(table).iter().any(|role| match *role {
            Role::Owner(user) => self.is_erased(cell(user)),
            Role::OwnerUnless(user, column, value) => {
                self.is_erased(cell(user)) && cell(column).as_str() != Some(value)
            }
            _ => false,
        })
    }

    fn apply(&self, table: &Table, row: &mut Row) {
        for role in roles(table) {
            if let Some((column, value)) = self.changed_cell(*role, |column| &row[at(table, column)]) {
                row[at(table, column)] = value;
            }
        }
        // Last, because the roles find users by their old ids.
        for place in table.user_columns() {
            if let Some(new_id) = self.new_id(&row[place]) {
                row[place] = new_id.into();
            }
        }
    }

    fn changed_cell<'a>(&self, role: Role, cell: impl Fn(&str) -> &'a Value) -> Option<(&'static str, Value)> {
        let text = |column| cell(column).as_str();
        Some(match role {
            Role::Name(user, column) => (column, self.of(cell(user))?.name_for(text(column)?)?.into()),
            Role::Private(user, column) => self.is_erased(cell(user)).then_some((column, Value::Text(None)))?,
            Role::Digest(user, column) => (column, digest(&[text(column)?, self.new_id(cell(user))?]).into()),
            Role::JobId(user, column) => (column, job_id_beside(self.new_id(cell(user))?, text(column)?)?.into()),
            Role::Folded(name, column) => (column, fold(text(name)?).into()),
            Role::Json(column) => (column, self.json(text(column)?)?.into()),
            Role::Channel(column) => {
                let mut name = text(column)?.to_owned();
                visit_channel(&mut name, &mut |id, name| self.rename(id, name));
                (column, name.into())
            }
            Role::Owner(_) | Role::OwnerUnless(..) | Role::Common(_) => return None,
        })
    }

    fn rename(&self, id: &mut String, name: Option<&mut String>) {
        let Some(change) = self.0.get(id) else { return };
        if let Some(name) = name
            && let Some(new_name) = change.name_for(name)
        {
            *name = new_name.into();
        }
        if let Some(new_id) = &change.new_id {
            id.clone_from(new_id);
        }
    }

    /// None if it stays as it is.
    fn json(&self, text: &str) -> Option<String> {
        let before: Json = serde_json::from_str(text).ok()?;
        let (mut json, mut erased) = (before.clone(), Vec::new());
        visit_json(&mut json, &mut |id, _| erased.extend(self.0.get(id).filter(|it| it.is_erased).map(|_| id.clone())));
        for user in erased.iter().filter_map(|id| id.parse().ok()) {
            scrub(&mut json, &user);
        }
        // An entry of the moderators' log names its subject in other ways than a report does.
        let is_about_erased = erased.iter().any(|id| json["user"] == *id || json["subject"]["id"] == *id);
        if let Some(entry) = json.as_object_mut().filter(|_| is_about_erased) {
            entry.shift_remove("reason");
        }
        visit_json(&mut json, &mut |id, name| self.rename(id, name));
        (json != before).then(|| json.to_string())
    }
}

/// An id that differs from `old` only at its end, and is in the shard of jobs where the user's are looked for.
fn job_id_beside(user: &str, old: &str) -> Option<String> {
    let stem = old.get(..old.len().checked_sub(2)?)?;
    let is_beside = |id: &String| shard_of(id, SCHEDULED_SHARDS) == shard_of(user, SCHEDULED_SHARDS);
    (0..=u8::MAX).map(|end| format!("{stem}{end:02x}")).find(is_beside)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_finds_an_id_in_every_shard() {
        for n in 0..2000 {
            assert!(job_id_beside(&format!("eu-{n}"), &format!("job_{:024x}", n * 7919)).is_some());
        }
    }
}
