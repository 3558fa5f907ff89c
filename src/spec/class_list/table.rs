//! Finding the headings and the rows in a CSV file, as a spreadsheet or a gradebook saves it.

use anyhow::{Result, bail, ensure};

use super::headings::{Meaning, plain};
use super::names::folded;

const MAX_COLUMNS: usize = 500;
/// The headings are among this many rows at the top.
const TOP_ROWS: usize = 20;
/// Where a comma is the decimal mark, spreadsheets separate with semicolons. The last wins a tie.
const DELIMITERS: [u8; 4] = *b"|\t;,";
const TOTALS: [&str; 5] = ["total", "totals", "grandtotal", "sum", "count"];

pub(super) struct Table {
    pub headings: Vec<String>,
    /// Each has a cell for every heading.
    pub rows: Vec<Row>,
    /// The lines of titles, and of other rows that are nobody's.
    pub skipped: Vec<usize>,
}

pub(super) struct Row {
    pub line: usize,
    pub cells: Vec<String>,
    /// A quote in it takes in the next lines, and is not closed at the end of a cell.
    has_open_quote: bool,
    follows_gap: bool,
}

impl Row {
    fn filled(&self) -> impl Iterator<Item = &String> {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }

    fn has_heading(&self, wanted: Option<&str>) -> bool {
        let is_wanted = |cell| wanted.is_some_and(|wanted| plain(wanted) == plain(cell));
        self.filled().any(|cell| is_wanted(cell) || Meaning::of(cell).marks_headings())
    }

    /// Whether it looks like what a report has under its table.
    fn is_footer(&self, headings: &Self) -> bool {
        let first = self.filled().next().map(|cell| folded(cell)).unwrap_or_default();
        let is_alone = self.filled().count() == 1 && headings.filled().count() > 1;
        let label = first.split(':').next().unwrap_or_default();
        let is_count = first.split_once(' ').is_some_and(|(word, _)| word.parse::<u32>().is_ok());
        TOTALS.contains(&plain(label).as_str()) || (is_alone && (self.follows_gap || is_count))
    }
}

impl Table {
    /// `wanted` is a heading that it is said to have.
    pub(super) fn read(text: &str, wanted: Option<&str>) -> Result<Self> {
        let text = format!("{text}\n");
        // One column is no sign of any delimiter.
        let mut best = (2, b',');
        for delimiter in DELIMITERS {
            let top = read_rows(&text, delimiter, TOP_ROWS)?;
            let width = find_headings(&top, wanted).map_or(0, |index| top[index].filled().count());
            if width >= best.0 {
                best = (width, delimiter);
            }
        }
        let mut rows = read_rows(&text, best.1, usize::MAX)?;
        ensure!(!rows.is_empty(), "it is empty");
        if let Some(row) = rows.iter().find(|row| row.has_open_quote) {
            bail!("line {} has a quote that is not closed", row.line);
        }
        let Some(first) = find_headings(&rows, wanted) else {
            bail!(
                "it must have headings, one of them `team` or `name`, or the one that \
                 --team-column gives; line {} has {:?}",
                rows[0].line,
                rows[0].cells
            );
        };
        let mut skipped: Vec<usize> = rows.drain(..first).map(|row| row.line).collect();
        let headings = rows.remove(0);
        // A Canvas gradebook describes its assignments in rows of their own, of which this is last.
        let points = rows.iter().take(3).position(|row| plain(&row.cells[0]) == "pointspossible");
        if let Some(last) = points {
            skipped.extend(rows.drain(..=last).map(|row| row.line));
            let test_students = rows.extract_if(.., |row| row.cells[0] == "Student, Test");
            skipped.extend(test_students.map(|row| row.line));
        }
        if let Some(row) = rows.last().filter(|row| row.is_footer(&headings)) {
            bail!(
                "line {} looks like a note or a total; remove it, or move it up if it is a team's",
                row.line
            );
        }
        Self::under(&headings, rows, skipped)
    }

    fn under(headings: &Row, rows: Vec<Row>, skipped: Vec<usize>) -> Result<Self> {
        let width = headings.cells.len();
        let known: Vec<String> = headings.filled().map(|heading| plain(heading)).collect();
        let mut table = Self { headings: headings.cells.clone(), rows: Vec::new(), skipped };
        for mut row in rows {
            let line = row.line;
            let is_too_wide = row.cells.iter().skip(width).any(|cell| !cell.is_empty());
            ensure!(!is_too_wide, "line {line} has more cells than there are headings");
            let cells: Vec<String> = row.filled().map(|cell| plain(cell)).collect();
            // A list that was pasted from a chat ends with the fence of its block.
            if cells == known || cells == ["```"] {
                table.skipped.push(line);
                continue;
            }
            let repeated = known.iter().filter(|heading| cells.contains(heading)).count();
            ensure!(repeated < 2, "line {line} has other headings; import each list by itself");
            row.cells.resize(width, String::new());
            table.rows.push(row);
        }
        Ok(table)
    }
}

/// The first row with a heading that is known, and with more cells than the titles above it. A row of
/// one cell is taken only if there is no other, since a title may be a heading's word.
fn find_headings(rows: &[Row], wanted: Option<&str>) -> Option<usize> {
    let mut widest_title = 1;
    let mut of_one_cell = None;
    for (index, row) in rows.iter().enumerate().take(TOP_ROWS) {
        let width = row.filled().count();
        if row.has_heading(wanted) {
            if width > widest_title {
                return Some(index);
            } else if widest_title == 1 {
                of_one_cell.get_or_insert(index);
            }
        }
        let is_set_apart = rows.get(index + 1).is_some_and(|next| next.follows_gap);
        widest_title = if is_set_apart { 1 } else { widest_title.max(width) };
    }
    of_one_cell
}

/// Up to `limit` of the rows that are not blank.
fn read_rows(text: &str, delimiter: u8, limit: usize) -> Result<Vec<Row>> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter);
    let mut reader = builder.from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    let mut rows = Vec::new();
    let mut start = 0;
    let mut next_line = 1;
    let mut follows_gap = false;
    while rows.len() < limit && reader.read_record(&mut record)? {
        let end = reader.position().byte() as usize;
        let source = &text[start..end];
        start = end;
        // The reader's own count would give the first of the empty lines before the row.
        let empty_lines = source.len() - source.trim_start_matches('\n').len();
        let line = next_line + empty_lines;
        next_line += source.matches('\n').count();
        ensure!(record.len() <= MAX_COLUMNS, "line {line} has over {MAX_COLUMNS} columns");
        let has_open_quote = record.iter().any(|cell| is_open(cell, source));
        let cells = record.iter().map(unpadded).collect();
        let row = Row { line, cells, has_open_quote, follows_gap: follows_gap || empty_lines > 0 };
        follows_gap = row.filled().next().is_none() && !has_open_quote;
        if !follows_gap {
            rows.push(row);
        }
    }
    Ok(rows)
}

/// The reader ends a quoted cell at any quote, or at the end of the file, and says nothing.
fn is_open(cell: &str, source: &str) -> bool {
    let is_cut_short = cell.starts_with(" \"") && cell.matches('"').count() == 1;
    let quoted = format!("\"{}\"", cell.replace('"', "\"\""));
    is_cut_short || (cell.contains('\n') && !source.contains(&quoted))
}

/// After a space, the reader takes quotes for part of the cell.
fn unpadded(cell: &str) -> String {
    let trimmed = cell.trim();
    let inner = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner.filter(|_| cell.starts_with(' ')).unwrap_or(trimmed).into()
}
