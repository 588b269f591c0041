//! Changes a backup's rows for the users who are renamed or have been erased.

use std::collections::HashMap;

use anyhow::Result;

use super::{
    clashes::{CHANGES, users_in},
    columns::{Role, at, roles},
};
use crate::{
    database::{Connection, Row, Table, Value},
    personal_data::ERASED_NAME,
    protocol::{Channel, UserId},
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
    let mut nested = Vec::new();
    for (role, row) in roles(table).iter().flat_map(|role| rows.iter().map(move |row| (role, row))) {
        if let Role::Channel(column) = role {
            nested.extend(row[at(table, column)].as_str().and_then(conversation).into_iter().flatten());
        }
    }
    let mut users = users_in(table, &rows);
    users.extend(nested.iter().map(|user| [&**user]));
    let found = transaction.select(&CHANGES, 1, &Vec::from_iter(users)).await?;
    let changes = Changes(found.iter().filter_map(read_change).collect());
    if !changes.0.is_empty() {
        rows.retain(|row| !changes.drops(table, row));
        rows.iter_mut().for_each(|row| changes.apply(table, row));
    }
    Ok(rows)
}

fn read_change(row: &Row) -> Option<(String, Change)> {
    let text = |place: usize| row[place].as_str().map(String::from);
    let change = Change { name: text(1), is_erased: row[2].as_i64().is_some(), new_id: text(3), new_name: text(4) };
    (change.is_erased || change.new_id.is_some() || change.new_name.is_some()).then_some((text(0)?, change))
}

fn conversation(channel: &str) -> Option<[UserId; 2]> {
    if let Ok(Channel::Direct(users)) = channel.parse() { Some((*users).clone()) } else { None }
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
    fn of(&self, user: &Value) -> Option<&Change> {
        self.0.get(user.as_str()?)
    }

    fn is_erased(&self, user: &Value) -> bool {
        self.of(user).is_some_and(|change| change.is_erased)
    }

    fn new_id(&self, user: &str) -> Option<&str> {
        self.0.get(user)?.new_id.as_deref()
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
            let cell = |column| &row[at(table, column)];
            let changed: Option<(_, Value)> = match *role {
                Role::Name(user, column) => (self.of(cell(user)).zip(cell(column).as_str()))
                    .and_then(|(change, copy)| Some((column, change.name_for(copy)?.into()))),
                Role::Private(user, column) => self.is_erased(cell(user)).then_some((column, Value::Text(None))),
                Role::Channel(column) => {
                    cell(column).as_str().and_then(|name| Some((column, self.channel(name)?.into())))
                }
                Role::Owner(_) | Role::OwnerUnless(..) | Role::Common(_) => None,
            };
            if let Some((column, value)) = changed {
                row[at(table, column)] = value;
            }
        }
        // Last, because the roles find users by their old ids.
        for place in table.user_columns() {
            if let Some(new_id) = row[place].as_str().and_then(|user| self.new_id(user)) {
                row[place] = new_id.into();
            }
        }
    }

    fn channel(&self, name: &str) -> Option<String> {
        let renamed = |user: UserId| self.new_id(&user).and_then(|id| id.parse().ok()).unwrap_or(user);
        let [one, other] = conversation(name)?.map(renamed);
        Some(Channel::between(&one, &other).to_string())
    }
}
