//! A list of teams, as a spreadsheet saves it.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::input::read_text;

const MAX_BYTES: u64 = 4 << 20;
const MAX_COLUMNS: usize = 64;
/// In order of preference.
const NAME_HEADINGS: [&str; 7] = ["team", "teamname", "group", "name", "username", "login", "id"];

type Row = Vec<String>;

#[derive(Debug, PartialEq)]
pub(crate) struct ListedTeam {
    pub name: String,
    /// Empty if the list has none.
    pub display_name: String,
    pub owner: String,
    pub extra_columns: Vec<(String, String)>,
}

/// Rows with the same name, as for the members of a team, become one.
pub(crate) fn read(path: &Path) -> Result<Vec<ListedTeam>> {
    parse(&read_text(path, MAX_BYTES)?).with_context(|| path.display().to_string())
}

fn parse(text: &str) -> Result<Vec<ListedTeam>> {
    let (headings, rows) = read_rows(text)?;
    let plain = |heading: &String| heading.to_lowercase().replace([' ', '_', '-'], "");
    let column = |wanted: &str| headings.iter().position(|heading| plain(heading) == wanted);
    let Some(name_column) = NAME_HEADINGS.into_iter().find_map(column) else {
        bail!(
            "the first row must have headings, one of them `team` or `name`; it has {headings:?}"
        );
    };
    let (display_column, owner_column) = (column("displayname"), column("owner"));
    let is_extra = |index: &usize| {
        ![Some(name_column), display_column, owner_column].contains(&Some(*index))
            && !headings[*index].is_empty()
    };
    let extra: Vec<usize> = (0..headings.len()).filter(is_extra).collect();

    let mut groups: Vec<(String, Vec<Row>)> = Vec::new();
    for (line, mut row) in rows {
        let is_too_wide = row.iter().skip(headings.len()).any(|cell| !cell.is_empty());
        ensure!(!is_too_wide, "line {line} has more cells than there are headings");
        row.resize(headings.len(), String::new());
        let key = row[name_column].to_lowercase();
        ensure!(!key.is_empty(), "line {line} has nothing under {:?}", headings[name_column]);
        match groups.iter_mut().find(|(other, _)| *other == key) {
            Some((_, members)) => members.push(row),
            None => groups.push((key, vec![row])),
        }
        ensure!(
            groups.len() <= super::RunOptions::MAX_BOTS,
            "it has over {} teams",
            super::RunOptions::MAX_BOTS
        );
    }
    ensure!(!groups.is_empty(), "it has headings, and no team");
    let team = |(_, members): (String, Vec<Row>)| {
        let values = |index: usize| {
            let mut values: Vec<&str> = members.iter().map(|row| row[index].as_str()).collect();
            values.retain(|value| !value.is_empty());
            values.dedup();
            values
        };
        let first = |index: Option<usize>| {
            index.and_then(|index| values(index).first().copied()).unwrap_or_default()
        };
        ListedTeam {
            name: first(Some(name_column)).into(),
            display_name: first(display_column).into(),
            owner: first(owner_column).into(),
            extra_columns: extra
                .iter()
                .map(|&index| (headings[index].clone(), values(index).join("; ")))
                .collect(),
        }
    };
    Ok(groups.into_iter().map(team).collect())
}

/// The headings, and the other rows that are not blank, each with its line.
fn read_rows(text: &str) -> Result<(Row, Vec<(u64, Row)>)> {
    let is_content =
        |line: &&str| !line.starts_with("sep=") && line.contains(char::is_alphanumeric);
    let first_line = text.lines().find(is_content).context("it is empty")?;
    // Where a comma is the decimal mark, spreadsheets separate with semicolons.
    let unquoted: String = first_line.split('"').step_by(2).collect();
    let delimiter =
        [b'\t', b';', b','].into_iter().max_by_key(|&it| unquoted.matches(char::from(it)).count());
    let mut builder = csv::ReaderBuilder::new();
    builder
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .delimiter(delimiter.unwrap_or(b','));
    let mut rows = Vec::new();
    for record in builder.from_reader(text.as_bytes()).into_records() {
        let record = record?;
        let line = record.position().map_or(0, csv::Position::line);
        ensure!(record.len() <= MAX_COLUMNS, "line {line} has over {MAX_COLUMNS} columns");
        let is_hint = rows.is_empty() && record[0].starts_with("sep=");
        if !is_hint && record.iter().any(|cell| !cell.is_empty()) {
            rows.push((line, record.iter().map(String::from).collect()));
        }
    }
    ensure!(!rows.is_empty(), "it is empty");
    Ok((rows.remove(0).1, rows))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_reads_the_same_however_it_was_saved() {
        let clean =
            parse("Team,Display name,Student\nred,\"Rouge, Inc\",Ann\nblue,青,Bo\nRED,,Cy\n")
                .unwrap();
        assert_eq!((&*clean[0].name, &*clean[0].display_name), ("red", "Rouge, Inc"));
        assert_eq!(clean[0].extra_columns, [("Student".into(), "Ann; Cy".into())]);
        for text in [
            "sep=;\r\nteam;display_name;Student;\r\nred;Rouge, Inc;Ann;\r\n;;;\r\nblue;青;Bo\r\nRed;;Cy",
            "\n\"Team Name\"\tDisplay Name\tStudent\n red \tRouge, Inc\tAnn\nblue\t青\tBo\nred\t\tCy\n\n",
        ] {
            assert_eq!(parse(text).unwrap(), clean);
        }
    }

    #[test]
    fn a_list_that_is_ambiguous_is_refused_with_its_line() {
        for (text, cause) in [
            ("ann\nbo\n", "must have headings"),
            ("name,mail\n,a@example.org\n", "line 2 has nothing under \"name\""),
            ("name\nSmith, Ann\n", "line 2 has more cells"),
            ("name\n", "no team"),
            ("\n", "empty"),
        ] {
            assert!(parse(text).unwrap_err().to_string().contains(cause), "{text:?}");
        }
    }
}
