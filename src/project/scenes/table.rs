//! A manifest as CSV, as programs and spreadsheets write it.

use super::{Row, Scripts};
use crate::project::text_file::Flaw;
use csv::StringRecord;
use std::ops::Range;

const SEPARATORS: &[u8] = b",;\t|";
/// A title may stand above the header.
const MAX_ROWS_BEFORE_THE_HEADER: usize = 20;
const COLUMNS: [&str; 5] = ["path", "name", "guid", "kind", "scripts"];

/// One row of the file, which can be written again with another text in a cell.
#[derive(Clone)]
pub(super) struct Cell {
    record: StringRecord,
    column: usize,
    separator: u8,
}

pub(super) fn rows(text: &str) -> Result<Vec<Row>, Flaw> {
    let (separator, before) = find_header(text).ok_or_else(|| {
        Flaw::new(0, "this has no header; its first row must name the columns, such as `path,guid,kind,scripts`")
    })?;
    let mut records = records(text, separator).skip(before);
    let Some((place, header)) = records.next() else { return Ok(Vec::new()) };
    let [path, name, guid, kind, scripts] = columns(&header).map_err(|why| Flaw::new(place.start, why))?;
    let end = text.trim_end_matches(['\r', '\n']).len();
    let row = |(place, record): (Range<usize>, StringRecord)| {
        if place.end >= end && self::records(&format!("{}\nx", &text[place.clone()]), separator).count() == 1 {
            return Err(Flaw::new(place.start, "a quote in this row is never closed"));
        }
        let cells = record.iter().map(str::trim);
        let used = record.len() - cells.clone().rev().take_while(|cell| cell.is_empty()).count();
        if record.len() < header.len() || used > header.len() {
            let help = format!(
                "; put a cell that has `{}` in it between quotes, with no space before them",
                separator as char
            );
            let help = if used > header.len() { &*help } else { "" };
            let message = format!("the header has {} cells, but this row has {}{help}", header.len(), record.len());
            return Err(Flaw::new(place.start, message));
        }
        let cell = |column: Option<usize>| column.map_or("", |column| record[column].trim()).to_owned();
        let others = cells.enumerate().filter(|&(column, _)| ![path, name].contains(&Some(column)));
        let likeness = crate::link::identity::hash(&Vec::from_iter(others));
        let scripts = scripts.filter(|&column| !record[column].trim().is_empty()).map(|column| {
            Scripts::of_cell(&record[column], place.clone(), Cell { record: record.clone(), column, separator })
        });
        let (guid, kind, scripts) = (cell(guid), cell(kind), scripts.unwrap_or_default());
        let filled = header.iter().zip(&record).filter(|(_, cell)| !cell.trim().is_empty()).map(|(heading, _)| heading);
        Row { guid, kind, likeness, scripts, offset: place.start, ..Row::default() }
            .with_other_fields(filled)
            .of_manifest(cell(path), cell(name))
    };
    // Files that have been joined have the header again.
    let rows: Vec<Vec<Row>> = records.filter(|(_, record)| *record != header).map(row).collect::<Result<_, _>>()?;
    let rows: Vec<Row> = rows.into_iter().flatten().collect();
    refuse_what_spreadsheets_do(&rows).map(|()| rows)
}

fn refuse_what_spreadsheets_do(rows: &[Row]) -> Result<(), Flaw> {
    let is_reformatted = |guid: &str| guid.parse::<f64>().is_ok() && (guid.ends_with(".0") || guid.contains('+'));
    if let Some(Row { guid, offset, .. }) = rows.iter().find(|row| is_reformatted(&row.guid)) {
        let message = format!(
            "the GUID `{guid}` seems to have been saved as a number; make that column text, and export it again"
        );
        return Err(Flaw::new(*offset, message));
    }
    let is_sum =
        |row: &&Row| row.kind.is_empty() && ["total", "grand total", "sum"].contains(&&*row.path.to_lowercase());
    rows.last().filter(is_sum).map_or(Ok(()), |Row { path, offset, .. }| {
        Err(Flaw::new(
            *offset,
            format!("`{path}` seems to be a row of sums; delete it, or give it a `kind` if it is an object"),
        ))
    })
}

/// Those that hold anything, each with its bytes.
fn records(text: &str, separator: u8) -> impl Iterator<Item = (Range<usize>, StringRecord)> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let next = move || {
        let (mut record, start) = (StringRecord::new(), reader.position().byte() as usize);
        // Text that is in memory, with rows of any length, gives no errors.
        reader.read_record(&mut record).ok()?.then_some(())?;
        let line = text[start..reader.position().byte() as usize].trim_end_matches(['\r', '\n']);
        Some((start + line.len() - line.trim_start_matches(['\r', '\n']).len()..start + line.len(), record))
    };
    std::iter::from_fn(next).filter(|(_, record)| record.iter().any(|cell| !cell.trim().is_empty()))
}

/// The separator, and how many rows come first.
fn find_header(text: &str) -> Option<(u8, usize)> {
    let is_header = |record: &StringRecord| record.iter().any(|cell| ["path", "name"].contains(&&*heading(cell)));
    let header = |&separator: &u8| {
        let mut first = records(text, separator).take(MAX_ROWS_BEFORE_THE_HEADER).enumerate();
        first.find(|(_, (_, record))| is_header(record)).map(|(before, (place, _))| (place.start, separator, before))
    };
    SEPARATORS
        .iter()
        .filter_map(header)
        .min_by_key(|&(start, ..)| start)
        .map(|(_, separator, before)| (separator, before))
}

fn heading(cell: &str) -> String {
    let heading = cell.trim().trim_matches('"').to_lowercase();
    if heading == "script" { "scripts".into() } else { heading }
}

/// The position of each of `COLUMNS`. Others are the engine's own, unless they look like one of these.
fn columns(header: &StringRecord) -> Result<[Option<usize>; 5], String> {
    let mut positions = [None; 5];
    for (position, heading) in header.iter().map(heading).enumerate() {
        let is_slip = |known: &&&str| {
            known.len() > 4 && strsim::osa_distance(known, &heading) == 1 || heading.strip_suffix('s') == Some(known)
        };
        match (COLUMNS.iter().position(|known| *known == heading), COLUMNS.iter().find(is_slip)) {
            (Some(column), _) if positions[column].replace(position).is_some() => {
                return Err(format!("the column `{heading}` is there twice"));
            }
            (None, Some(known)) => return Err(format!("there is a column `{heading}`; did you mean `{known}`?")),
            _ if heading == "params" => return Err("params go in the column `scripts`, as in `Pot(armour: 2)`".into()),
            _ => {}
        }
    }
    Ok(positions)
}

impl Cell {
    pub fn row_with(&self, text: &str) -> String {
        let mut writer = csv::WriterBuilder::new().delimiter(self.separator).from_writer(Vec::new());
        // Writing to memory cannot fail.
        _ = writer.write_record(
            self.record.iter().enumerate().map(|(column, own)| if column == self.column { text } else { own }),
        );
        String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).trim_end_matches('\n').into()
    }
}
