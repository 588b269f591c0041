//! A batch as CSV, in parts, so that a million codes take no more memory than a few thousand.

use std::sync::Arc;

use futures::{Stream, stream};
use jiff::Timestamp;

use super::{backend::read_claims, batch::CodeBatch};
use crate::{
    database::Database,
    features::rewards::service::Rewards,
    protocol::{Error, Result},
};

const ROWS_PER_PART: u64 = 2000;
/// Without the byte-order mark, Excel does not read UTF-8.
const HEADER: &str = "\u{feff}code,user,redeemed\r\n";
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

impl Rewards {
    /// A row for each code of a batch, or for each use of a shared code.
    pub async fn codes_as_csv(&self, id: &str) -> Result<impl Stream<Item = Result<Vec<u8>>> + use<>> {
        let (database, batch) = (self.items.database()?.clone(), Arc::new(self.code_batch(id).await?));
        let rows = batch.size().max(batch.uses);
        Ok(stream::try_unfold(0, move |after| {
            let (database, batch, last) = (database.clone(), batch.clone(), rows.min(after + ROWS_PER_PART));
            async move {
                if after < rows { Ok(Some((part(&database, &batch, after, last).await?, last))) } else { Ok(None) }
            }
        }))
    }
}

async fn part(database: &Database, batch: &CodeBatch, after: u64, last: u64) -> Result<Vec<u8>> {
    let claims = read_claims(&mut database.connect().await?, batch, after, last - after).await?;
    let (mut claims, start) = (claims.into_iter().peekable(), if after == 0 { HEADER } else { "" });
    let mut writer = ::csv::WriterBuilder::new().terminator(::csv::Terminator::CRLF).from_writer(Vec::from(start));
    for number in after + 1..=last {
        let (user, ts) = claims.next_if(|claim| claim.number == number).map(|claim| (claim.user, claim.ts)).unzip();
        let redeemed = ts.and_then(|ts| Timestamp::from_millisecond(ts as i64).ok()).map(|time| time.to_string());
        let (code, user) = (as_text(batch.code(number)), as_text(user.flatten().unwrap_or_default()));
        writer.write_record([code, user, redeemed.unwrap_or_default()]).map_err(Error::internal)?;
    }
    writer.into_inner().map_err(Error::internal)
}

/// Puts an apostrophe before a cell that a spreadsheet could take for a formula, a number, a date or a truth value.
fn as_text(cell: String) -> String {
    let (word, rest) = cell.split_at(cell.find(|c: char| !c.is_alphabetic()).unwrap_or(cell.len()));
    let word = word.to_lowercase();
    let is_month = word.len() >= 3 && MONTHS.iter().any(|month| month.starts_with(&word));
    let numbers = rest.split(|c: char| !c.is_numeric()).filter(|digits| !digits.is_empty()).count();
    let is_date = is_month && (1..=2).contains(&numbers) && !rest.contains(char::is_alphabetic);
    let is_truth = rest.is_empty() && ["true", "false"].contains(&&*word);
    // Excel splits at semicolons in some regions, whatever the quotes say.
    let may_split = cell.contains([';', '\t']);
    if word.is_empty() && !cell.is_empty() || is_date || is_truth || may_split {
        format!("'{}", cell.replace(';', ";'"))
    } else {
        cell
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_that_a_spreadsheet_would_convert_gets_an_apostrophe() {
        for cell in ["=1+1", "+1", "-2", "@sum", "76561198000000001", "1E5", "007", " =1", "MARCH25", "Sept 1", "true"]
        {
            assert_eq!(as_text(cell.into()), format!("'{cell}"));
        }
        for cell in ["", "K7QD-2M4X-9RTB-0AFH", "MAR1-2345-6789-0123", "guest:1f", "SPRING2027", "봄맞이", "mary"] {
            assert_eq!(as_text(cell.into()), cell);
        }
        assert_eq!(as_text("a;=1+1".into()), "'a;'=1+1");
    }
}
