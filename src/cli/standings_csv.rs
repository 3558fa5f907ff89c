//! The standings for a spreadsheet.

use std::collections::BTreeSet;

use anyhow::Result;

use super::output::{csv_line, csv_text};
use crate::report::standings::{Standings, Truces};
use crate::store::Teams;

const FAULT_KINDS: [&str; 4] = ["crash", "timeout", "illegal", "resigned"];

/// What the organiser has said of each team. With no teams there are no such columns.
struct TeamColumns<'a> {
    teams: &'a Teams,
    extra: Vec<&'a str>,
}

impl<'a> TeamColumns<'a> {
    fn of(teams: &'a Teams) -> Self {
        let mut seen = BTreeSet::new();
        let all = teams
            .0
            .values()
            .flat_map(|team| &team.extra_columns)
            .map(|(heading, _)| heading.as_str());
        Self { teams, extra: all.filter(|&heading| seen.insert(heading)).collect() }
    }

    fn headings(&self) -> Vec<String> {
        let all = ["display_name", "status"].iter().chain(&self.extra);
        all.filter(|_| !self.teams.0.is_empty()).map(|heading| csv_text(heading)).collect()
    }

    fn cells(&self, name: &str) -> Vec<String> {
        let Some(team) = self.teams.0.get(name) else {
            return vec![String::new(); self.headings().len()];
        };
        let value = |wanted: &&str| {
            let found = team.extra_columns.iter().find(|(heading, _)| heading == wanted);
            found.map(|(_, value)| csv_text(value)).unwrap_or_default()
        };
        [csv_text(&team.display_name), team.status.to_string()]
            .into_iter()
            .chain(self.extra.iter().map(value))
            .collect()
    }
}

/// With `teams` these are the grades: each team has one row, played or not, with its own columns.
pub(super) fn write(standings: &Standings, teams: &Teams) -> Result<String> {
    let headings = [
        "rank",
        "bot",
        "elo",
        "low",
        "high",
        "games",
        "wins",
        "faults",
        "upper_bound",
        "rank_low",
        "rank_high",
        "stronger_than_next",
        "adjudicated_wins",
        "seconds_a_decision",
        "luck",
        "group",
        "owner",
        "withdrawn",
    ];
    let metrics: BTreeSet<_> =
        standings.standings.iter().flat_map(|bot| bot.metrics.keys()).collect();
    let headings =
        headings.into_iter().chain(FAULT_KINDS).chain(["place", "version"]).map(String::from);
    let has_talk = standings.standings.iter().any(|bot| bot.truces.is_some());
    let truces = Truces::HEADINGS.iter().filter(|_| has_talk).map(|name| format!("truces_{name}"));
    let headings: Vec<String> =
        headings.chain(truces).chain(metrics.iter().map(|name| format!("metric_{name}"))).collect();
    let columns = TeamColumns::of(teams);
    let mut text = csv_line(headings.iter().cloned().chain(columns.headings()))?;
    for bot in standings.standings.iter().filter(|bot| bot.current || teams.0.is_empty()) {
        let text_cell = |text: &Option<String>| csv_text(text.as_deref().unwrap_or_default());
        let cells = [
            bot.rank.to_string(),
            csv_text(&bot.bot),
            bot.elo.to_string(),
            bot.low.to_string(),
            bot.high.to_string(),
            bot.games.to_string(),
            bot.wins.to_string(),
            bot.faults.to_string(),
            bot.upper_bound.to_string(),
            bot.rank_low.to_string(),
            bot.rank_high.to_string(),
            bot.stronger_than_next.map(|chance| chance.to_string()).unwrap_or_default(),
            bot.adjudicated_wins.to_string(),
            format!("{:.9}", bot.seconds_a_decision),
            bot.luck.to_string(),
            bot.group.to_string(),
            text_cell(&bot.owner),
            text_cell(&bot.withdrawn),
        ];
        let faults = FAULT_KINDS.map(|kind| bot.faults_by_kind.get(kind).unwrap_or(&0).to_string());
        let place = bot.place.map(|place| place.to_string()).unwrap_or_default();
        let sums = metrics
            .iter()
            .map(|&name| bot.metrics.get(name).map(f64::to_string).unwrap_or_default());
        text += &csv_line(
            cells
                .into_iter()
                .chain(faults)
                .chain([place, csv_text(&bot.version)])
                .chain(bot.truces.into_iter().flat_map(Truces::cells))
                .chain(sums)
                .chain(columns.cells(&bot.bot)),
        )?;
    }
    let unrated =
        teams.0.keys().filter(|&name| standings.standings.iter().all(|bot| bot.bot != *name));
    for name in unrated.chain(standings.skipped.iter().map(|entry| &entry.bot)) {
        let skipped = standings.skipped.iter().find(|entry| entry.bot == *name);
        let cell = |heading: &String| match heading.as_str() {
            "bot" => csv_text(name),
            "games" => "0".into(),
            "withdrawn" => {
                csv_text(skipped.and_then(|entry| entry.reason.as_deref()).unwrap_or_default())
            }
            _ => String::new(),
        };
        text += &csv_line(headings.iter().map(cell).chain(columns.cells(name)))?;
    }
    Ok(text)
}
