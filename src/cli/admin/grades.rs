//! `arbiter admin grades`: a row for each team or student, for a course system to import.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Admin, POLL_INTERVAL, Service};
use crate::cli::output::{csv_line, csv_text, eprint, print, print_json};
use crate::competition::GRADE_COLUMNS;
use crate::spec::class_list::plain_heading;
use crate::usage::usage;
use crate::wire::pb;

/// Headings and values.
type Row = Vec<(String, Value)>;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A row for each student, which begins with the class list's own columns
    #[arg(long)]
    per_student: bool,
    /// Where the ratings are from [default: the latest finished final, if any]
    #[arg(long, value_name = "NAME")]
    tournament: Option<String>,
    /// Leave empty what is still being played, and do not wait for it
    #[arg(long)]
    no_wait: bool,
}

fn is_pending(team: &pb::TeamGrade) -> bool {
    team.is_awaited || team.baselines.iter().any(|it| ["waiting", "playing"].contains(&&*it.state))
}

/// `None` unless its games have been played to their end.
fn passes(grade: &pb::BaselineGrade) -> Option<bool> {
    ["passed", "failed"].contains(&grade.state.as_str()).then_some(grade.state == "passed")
}

fn percentage(share: f64) -> f64 {
    (share * 1000.0).round() / 10.0
}

fn baseline_cells(name: &str, team: &pb::TeamGrade, index: usize) -> Row {
    let grade = team.baselines.get(index).filter(|it| !team.is_awaited && passes(it).is_some());
    let has_no_code = team.is_graded && !team.is_awaited && team.submission.is_none();
    let mark = grade.and_then(passes).or(has_no_code.then_some(false));
    vec![
        (name.into(), json!(mark.map(u8::from))),
        (
            format!("{name}_win_rate"),
            json!(grade.map(|it| percentage(it.wins / f64::from(it.played.max(1))))),
        ),
        (format!("{name}_low"), json!(grade.map(|it| percentage(it.low)))),
        (format!("{name}_high"), json!(grade.map(|it| percentage(it.high)))),
        (format!("{name}_games"), json!(grade.map(|it| &it.tournament))),
    ]
}

fn own_cells(team: &pb::TeamGrade, grades: &pb::GetGradesResponse) -> Row {
    let code = team.submission.as_ref();
    let rating = team.rating.as_ref();
    let values: [Value; GRADE_COLUMNS.len()] = [
        json!(team.name),
        json!(team.display_name),
        json!(team.status),
        json!(code.map(|it| it.id)),
        json!(code.map(|it| &it.version)),
        json!(code.map(|it| &it.submitted_at)),
        json!(team.due_at),
        json!(code.map(|it| it.minutes_late > 0)),
        json!(code.map(|it| it.minutes_late)),
        json!(code.map(|it| &it.entered_by)),
        json!(rating.map(|it| it.rank)),
        json!(rating.and_then(|it| it.rating)),
        json!(rating.and_then(|it| it.low)),
        json!(rating.and_then(|it| it.high)),
        json!(rating.map(|it| it.games)),
    ];
    let mut row = Vec::from_iter(GRADE_COLUMNS.map(String::from).into_iter().zip(values));
    let of_tournament =
        row.split_off(row.iter().take_while(|(heading, _)| heading != "rank").count());
    for (index, name) in grades.baselines.iter().enumerate() {
        row.extend(baseline_cells(name, team, index));
    }
    row.extend(of_tournament.into_iter().filter(|_| grades.tournament.is_some()));
    row
}

/// A cell for each of `headings`, which must not pass for one of the grades' `own`.
fn listed_cells(headings: &[String], cells: &[pb::ExtraColumn], own: &Row) -> Row {
    let mut row = Vec::new();
    for heading in headings {
        let cell = cells.iter().find(|it| plain_heading(&it.heading) == plain_heading(heading));
        let is_taken = own.iter().any(|(other, _)| other.eq_ignore_ascii_case(heading));
        let heading = if is_taken { format!("{heading} (class list)") } else { heading.clone() };
        row.push((heading, json!(cell.map(|it| &it.value))));
    }
    row
}

fn rows(grades: &pb::GetGradesResponse, per_student: bool) -> Result<Vec<Row>> {
    let mut headings: Vec<String> = Vec::new();
    let of_students =
        grades.teams.iter().flat_map(|team| &team.students).flat_map(|it| &it.columns);
    let of_teams = grades.teams.iter().flat_map(|team| &team.extra_columns);
    let cells = if per_student { Vec::from_iter(of_students) } else { Vec::from_iter(of_teams) };
    for pb::ExtraColumn { heading, .. } in cells {
        if headings.iter().all(|other| plain_heading(other) != plain_heading(heading)) {
            headings.push(heading.clone());
        }
    }
    let mut rows = Vec::new();
    for team in &grades.teams {
        let own = own_cells(team, grades);
        if !per_student {
            rows.push([own.clone(), listed_cells(&headings, &team.extra_columns, &own)].concat());
            continue;
        }
        if team.students.is_empty() {
            return Err(usage(format!(
                "an earlier release imported {}, and did not keep its students apart; import the \
                 class list again, which changes no link",
                team.name
            )));
        }
        for student in &team.students {
            rows.push([listed_cells(&headings, &student.columns, &own), own.clone()].concat());
        }
    }
    Ok(rows)
}

fn csv_cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => csv_text(text),
        other => other.to_string(),
    }
}

impl Admin {
    pub(super) async fn grades(
        &mut self,
        Args { per_student, tournament, no_wait }: Args,
    ) -> Result<()> {
        let request = pb::GetGradesRequest { assignment: self.assignment.clone(), tournament };
        let mut grades = self.call(Service::get_grades, request.clone()).await?;
        let pending = grades.teams.iter().filter(|team| is_pending(team)).count();
        if pending > 0 {
            let advice = if no_wait {
                "Their cells are empty"
            } else {
                "This waits for them, unless you give --no-wait"
            };
            eprint(format!("Teams that are still being graded: {pending}. {advice}."));
        }
        while !no_wait && grades.teams.iter().any(is_pending) {
            tokio::time::sleep(4 * POLL_INTERVAL).await;
            grades = self.call(Service::get_grades, request.clone()).await?;
        }
        grades.notes.iter().for_each(eprint);
        if let Some(name) = &grades.tournament {
            eprint(format!("The ratings are from {name}."));
        }
        let rows = rows(&grades, per_student)?;
        if self.json {
            return rows
                .into_iter()
                .try_for_each(|row| print_json(&Value::Object(row.into_iter().collect())));
        }
        let Some(first) = rows.first() else { return Err(usage("there are no teams yet")) };
        let mut text = csv_line(first.iter().map(|(heading, _)| csv_text(heading)))?;
        for row in &rows {
            text += &csv_line(row.iter().map(|(_, value)| csv_cell(value)))?;
        }
        print(text)
    }
}
