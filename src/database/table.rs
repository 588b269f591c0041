//! A table's shape, for code that handles the rows of any table. Its migration is what creates it.

use sqlx::{Row as _, any::AnyRow};

use super::value::{Row, Value};

pub struct Table {
    pub name: &'static str,
    /// All of them, beginning with those of the primary key.
    pub columns: &'static [Column],
    /// How many columns the primary key has.
    pub primary_key: usize,
}

pub struct Column {
    pub name: &'static str,
    pub holds: ColumnType,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ColumnType {
    Text,
    /// Text that is a user's id.
    User,
    Integer,
}

pub const fn text(name: &'static str) -> Column {
    Column { name, holds: ColumnType::Text }
}

pub const fn user(name: &'static str) -> Column {
    Column { name, holds: ColumnType::User }
}

pub const fn integer(name: &'static str) -> Column {
    Column { name, holds: ColumnType::Integer }
}

impl Table {
    /// The first `count` columns, as SQL lists them.
    pub fn names(&self, count: usize) -> String {
        self.columns[..count].iter().map(|column| column.name).collect::<Vec<_>>().join(", ")
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.name == name)
    }

    /// The positions of the columns that hold a user's id.
    pub fn user_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.columns.len()).filter(|place| self.columns[*place].holds == ColumnType::User)
    }

    pub(super) fn read(&self, row: &AnyRow) -> Result<Row, sqlx::Error> {
        let read = |(index, column): (usize, &Column)| match column.holds {
            ColumnType::Integer => row.try_get_unchecked(index).map(Value::Integer),
            ColumnType::Text | ColumnType::User => row.try_get_unchecked(index).map(Value::Text),
        };
        self.columns.iter().enumerate().map(read).collect()
    }
}
