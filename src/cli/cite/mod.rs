//! `arbiter cite`: several ratings on one suite, as a paper needs them.

mod plot;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use super::output::{
    Column, TextTable, cells, csv_line, csv_text, headings, json_line, percent, print, print_json,
};
use crate::files::{self, Readers};
use crate::game::Suite;
use crate::report::figures::{dollars, fixed};
use crate::report::suite::SuiteRating;
use crate::store::ResultsSource;
use crate::terminal::{large_number, one_line};
use crate::usage::usage;

const EXAMPLES: &str = "\
Example:
  arbiter cite results/gpt results/claude --to paper";

const CITATION: &str = include_str!("../../../CITATION.cff");

const TABLE: &[Column<SuiteRating>] = &[
    ("<bot", |it| it.bot.clone()),
    ("Elo", |it| or_dash(it.elo.map(|elo| fixed(elo, 0)))),
    ("95% interval", |it| {
        or_dash(
            it.low
                .zip(it.high)
                .map(|(low, high)| format!("{} to {}", fixed(low, 0), fixed(high, 0))),
        )
    }),
    ("games", |it| it.games.to_string()),
    ("forfeits", |it| it.forfeits.to_string()),
    ("fell back", |it| or_dash(it.fallback_share.map(|share| percent(share, 1.0)))),
    ("tokens", |it| or_dash(it.tokens.map(|tokens| large_number(tokens as f64)))),
    ("cost", |it| dollars(it.cost)),
];

/// Keys of a [`SuiteRating`].
const CSV: [&str; 17] = [
    "suite",
    "bot",
    "version",
    "elo",
    "low",
    "high",
    "unrated",
    "games",
    "wins",
    "forfeits",
    "requests",
    "tokens",
    "cost",
    "fallback_share",
    "arbiter",
    "date",
    "command",
];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Results folders of `arbiter rate`, all of one suite
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// Also write ratings.txt, .csv, .json and .svg, and CITATION.cff, in this folder
    #[arg(long, value_name = "DIR")]
    to: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct Record {
    #[cfg_attr(test, schemars(with = "String"))]
    suite: Suite,
    /// Strongest first, and then those with no number.
    ratings: Vec<SuiteRating>,
}

pub(super) async fn run(Args { folders, to, json }: Args) -> Result<()> {
    let record = Record::read(&folders).await?;
    if let Some(folder) = to {
        record.write(&folder).with_context(|| format!("cannot write in {}", folder.display()))?;
    }
    if json { print_json(&record) } else { print(record.to_text()) }
}

fn or_dash(text: Option<String>) -> String {
    text.unwrap_or_else(|| "-".into())
}

impl Record {
    async fn read(folders: &[PathBuf]) -> Result<Self> {
        let mut ratings = Vec::new();
        for (index, folder) in folders.iter().enumerate() {
            if folders[..index].contains(folder) {
                return Err(usage(format!("{} is named twice", folder.display())));
            }
            let stored = ResultsSource::in_folder(folder, None).open().await?;
            let read = SuiteRating::of(&stored).await;
            stored.store.close().await;
            ratings.push(read?.0);
        }
        let SuiteRating { suite, ref folder, .. } = ratings[0];
        if let Some(other) = ratings.iter().find(|other| other.suite != suite) {
            return Err(usage(format!(
                "{folder} is on {suite} and {} on {}, whose scales do not compare",
                other.folder, other.suite
            )));
        }
        let elo = |rating: &SuiteRating| rating.elo.unwrap_or(f64::MIN);
        ratings.sort_by(|a, b| elo(b).total_cmp(&elo(a)));
        Ok(Self { suite, ratings })
    }

    fn write(&self, folder: &Path) -> Result<()> {
        std::fs::create_dir_all(folder)?;
        let contents = [
            ("ratings.txt", self.to_text()),
            ("ratings.csv", self.to_csv()?),
            ("ratings.json", json_line(self)?),
            ("ratings.svg", plot::draw(self.suite, &self.ratings)),
            ("CITATION.cff", format!("{CITATION}version: {}\n", env!("CARGO_PKG_VERSION"))),
        ];
        for (name, text) in contents {
            files::write(&folder.join(name), Readers::Usual, text)?;
        }
        Ok(())
    }

    fn to_text(&self) -> String {
        let mut table = TextTable::new(headings(TABLE));
        self.ratings.iter().for_each(|rating| table.push(cells(TABLE, rating)));
        let mut text = format!("{table}\n");
        for rating in self.ratings.iter().filter(|rating| rating.unrated.is_some()) {
            text += &format!("{}\n\n", rating.text);
        }
        for rating in self.ratings.iter().filter(|rating| !rating.notes.is_empty()) {
            text += &format!("{}: {}\n\n", rating.bot, rating.notes.join(" "));
        }
        text += &method(self.suite);
        for rating in &self.ratings {
            let served_as = rating.model.as_ref().and_then(|model| model.served_as.as_ref());
            text += &format!(
                "\n{} (version {}{}), with arbiter {}{}:\n  {}\n",
                rating.bot,
                rating.version,
                served_as.map(|name| format!(", served as {}", one_line(name))).unwrap_or_default(),
                rating.arbiter,
                rating.date.as_ref().map(|date| format!(" on {date}")).unwrap_or_default(),
                rating.command
            );
        }
        text
    }

    fn to_csv(&self) -> Result<String> {
        let mut text = csv_line(CSV)?;
        for rating in &self.ratings {
            let values = serde_json::to_value(rating)?;
            text += &csv_line(CSV.map(|key| match &values[key] {
                serde_json::Value::Null => String::new(),
                serde_json::Value::String(text) => csv_text(text),
                number => number.to_string(),
            }))?;
        }
        Ok(text)
    }
}

fn method(suite: Suite) -> String {
    let options = suite.options().into_iter().map(|(key, value)| format!(" --rule {key}={value}"));
    let opponents = suite.opponents().into_iter().map(|(kind, elo)| format!("{kind} {elo}"));
    format!(
        "The suite {suite} is Risk's Global Domination with --seats {} --map {}{}, and prompt version {}.\n\
         Its house bots have fixed ratings: {}.\n\
         A seat's chance to win is proportional to 10^(Elo/400), with an effect for each seat.\n",
        suite.seats(),
        suite.map(),
        String::from_iter(options),
        suite.prompt_version(),
        Vec::from_iter(opponents).join(", ")
    )
}
