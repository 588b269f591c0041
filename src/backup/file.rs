//! A backup's file, which is the same for both engines. Each line is JSON: first a [`Header`], then for each table a
//! heading and a list for each row, and last a trailer with the SHA-256 of all the lines before it.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write},
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use crate::database::{ColumnType, Row, SCHEMA_VERSION, Table, Value};

const FORMAT: u32 = 1;
const SIGNATURE: &[u8] = br#"{"lobbyd_backup":"#;
const MAX_LINE_BYTES: u64 = 64 << 20;
const ROWS_PER_BATCH: usize = 2000;
const BYTES_PER_BATCH: usize = 1 << 20;

#[derive(Serialize, Deserialize)]
pub struct Header {
    /// The version of the file's format.
    lobbyd_backup: u32,
    schema: usize,
    /// The id and generation in the table `identity`.
    pub database: String,
    pub generation: i64,
    pub taken_at: u64,
}

impl Header {
    pub fn new(database: String, generation: i64, taken_at: u64) -> Self {
        Self { lobbyd_backup: FORMAT, schema: SCHEMA_VERSION, database, generation, taken_at }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Divider {
    Heading { table: String, columns: Vec<String> },
    Trailer { rows: u64, sha256: String },
}

/// Whether the file begins as a backup does.
pub fn is_backup(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(SIGNATURE.len() as u64).read_to_end(&mut start)?;
    Ok(start == SIGNATURE)
}

pub struct Writer<Out: Write> {
    out: BufWriter<Out>,
    line: Vec<u8>,
    digest: Sha256,
    rows: u64,
}

impl<Out: Write> Writer<Out> {
    pub fn begin(out: Out, header: &Header) -> Result<Self> {
        let mut writer = Self { out: BufWriter::new(out), line: Vec::new(), digest: Sha256::new(), rows: 0 };
        writer.write(header).map(|()| writer)
    }

    pub fn begin_table(&mut self, table: &Table) -> Result<()> {
        let columns = table.columns.iter().map(|column| column.name.into()).collect();
        self.write(&Divider::Heading { table: table.name.into(), columns })
    }

    pub fn row(&mut self, row: &Row) -> Result<()> {
        self.rows += 1;
        self.write(row)
    }

    /// Gives the number of rows.
    pub fn finish(mut self) -> Result<u64> {
        self.write(&Divider::Trailer { rows: self.rows, sha256: hex::encode(self.digest.clone().finalize()) })?;
        self.out.flush()?;
        Ok(self.rows)
    }

    fn write(&mut self, line: &impl Serialize) -> Result<()> {
        self.line.clear();
        serde_json::to_writer(&mut self.line, line)?;
        self.line.push(b'\n');
        ensure!(self.line.len() as u64 <= MAX_LINE_BYTES, "a row is larger than {MAX_LINE_BYTES} bytes");
        self.digest.update(&self.line);
        Ok(self.out.write_all(&self.line)?)
    }
}

/// A file that has been read to its end once, and found whole.
pub struct Backup {
    file: File,
    tables: Vec<&'static Table>,
    pub header: Header,
}

impl Backup {
    pub fn open(path: &Path, tables: Vec<&'static Table>) -> Result<Self> {
        ensure!(path.metadata()?.is_file(), "it must be a regular file, because it is read more than once");
        let file = File::open(path)?;
        let (mut reader, header) = Reader::begin(&file, &tables)?;
        while reader.next_batch()?.is_some() {}
        Ok(Self { file, tables, header })
    }

    /// Reads it from the start.
    pub fn read(&mut self) -> Result<Reader<'_>> {
        Reader::begin(&self.file, &self.tables).map(|(reader, _)| reader)
    }
}

pub struct Reader<'a> {
    input: BufReader<&'a File>,
    tables: &'a [&'static Table],
    /// The table that is being read, and where each of the file's columns goes in it.
    section: Option<(&'static Table, Vec<usize>)>,
    /// The next line to use, without its line break. The digest has those before it.
    line: Vec<u8>,
    line_number: u64,
    digest: Sha256,
    rows: u64,
}

impl<'a> Reader<'a> {
    fn begin(mut file: &'a File, tables: &'a [&'static Table]) -> Result<(Self, Header)> {
        file.rewind()?;
        let mut input = BufReader::new(file);
        let start = input.fill_buf()?;
        ensure!(!start.starts_with(b"\x1f\x8b"), "it is compressed: unpack it with gunzip first");
        ensure!(!start.starts_with(b"\xff\xfe"), "a shell has turned it into UTF-16: convert it back to UTF-8");
        let mark = if start.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        ensure!(start[mark..].starts_with(SIGNATURE), "it is not a file that `lobbyd backup` wrote");
        input.consume(mark);
        let (line, digest) = (Vec::new(), Sha256::new());
        let mut reader = Self { input, tables, section: None, line, line_number: 0, digest, rows: 0 };
        reader.read_line()?;
        let header: Json = serde_json::from_slice(&reader.line).context("its first line is damaged")?;
        let is_newer = |field: &str, own: u64| header[field].as_u64() > Some(own);
        ensure!(
            !is_newer("lobbyd_backup", FORMAT.into()) && !is_newer("schema", SCHEMA_VERSION as u64),
            "it has schema version {}, from a newer lobbyd than this one ({SCHEMA_VERSION}): upgrade lobbyd",
            header["schema"]
        );
        let header = serde_json::from_value(header).context("its first line is damaged")?;
        reader.advance().map(|()| (reader, header))
    }

    /// Some rows of one table. None once the trailer has been found right.
    pub fn next_batch(&mut self) -> Result<Option<(&'static Table, Vec<Row>)>> {
        while !self.line.starts_with(b"[") {
            match serde_json::from_slice(&self.line).ok().with_context(|| self.damage())? {
                Divider::Heading { table, columns } => self.begin_table(&table, &columns)?,
                Divider::Trailer { rows, sha256 } => return self.check_trailer(rows, &sha256).map(|()| None),
            }
            self.advance()?;
        }
        let (table, places) = self.section.clone().with_context(|| self.damage())?;
        let (mut rows, mut bytes) = (Vec::new(), 0);
        while self.line.starts_with(b"[") && rows.len() < ROWS_PER_BATCH && bytes < BYTES_PER_BATCH {
            rows.push(parse_row(table, &places, &self.line).with_context(|| self.damage())?);
            (bytes, self.rows) = (bytes + self.line.len(), self.rows + 1);
            self.advance()?;
        }
        Ok(Some((table, rows)))
    }

    fn begin_table(&mut self, name: &str, columns: &[String]) -> Result<()> {
        let table = self.tables.iter().find(|table| table.name == name);
        let table = *table.with_context(|| format!("it has a table that this lobbyd lacks, {name:?}"))?;
        let place = |column: &String| {
            table
                .position(column)
                .with_context(|| format!("its {name} has a column that this lobbyd lacks, {column:?}"))
        };
        self.section = Some((table, columns.iter().map(place).collect::<Result<_>>()?));
        Ok(())
    }

    fn check_trailer(&mut self, rows: u64, sha256: &str) -> Result<()> {
        let is_whole = rows == self.rows && sha256 == hex::encode(self.digest.clone().finalize());
        ensure!(is_whole, "it has been damaged or edited: its checksum is wrong");
        ensure!(self.input.fill_buf()?.trim_ascii().is_empty(), "it goes on after its last line");
        Ok(())
    }

    fn advance(&mut self) -> Result<()> {
        self.digest.update(&self.line);
        self.digest.update(b"\n");
        self.read_line()
    }

    fn read_line(&mut self) -> Result<()> {
        self.line.clear();
        self.line_number += 1;
        (&mut self.input).take(MAX_LINE_BYTES).read_until(b'\n', &mut self.line)?;
        let is_trailer = || matches!(serde_json::from_slice(&self.line), Ok(Divider::Trailer { .. }));
        if !self.line.ends_with(b"\n") && !is_trailer() {
            bail!("it is incomplete: it breaks off at line {}", self.line_number);
        }
        // A copy that went through a terminal or through Windows has other line breaks.
        self.line.truncate(self.line.trim_ascii_end().len());
        Ok(())
    }

    fn damage(&self) -> String {
        format!("its line {} is damaged", self.line_number)
    }
}

/// A column that has been added since the backup is null.
fn parse_row(table: &Table, places: &[usize], line: &[u8]) -> Option<Row> {
    let cells: Vec<Json> = serde_json::from_slice(line).ok().filter(|cells: &Vec<_>| cells.len() == places.len())?;
    let null = |holds| if holds == ColumnType::Integer { Value::Integer(None) } else { Value::Text(None) };
    let mut row: Row = table.columns.iter().map(|column| null(column.holds)).collect();
    for (cell, &place) in cells.into_iter().zip(places) {
        row[place] = match (cell, &row[place]) {
            (Json::Null, _) => continue,
            (Json::Number(number), Value::Integer(_)) => number.as_i64()?.into(),
            (Json::String(text), Value::Text(_)) => text.into(),
            _ => return None,
        };
    }
    Some(row)
}
