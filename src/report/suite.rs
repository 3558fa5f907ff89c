//! One bot's rating on a suite, with all that it takes to repeat it.

use anyhow::{Context, Result};
use arbiter_referee::counted;
use serde::Serialize;

use super::figures::{dollars, fixed, percent};
use super::standings::{ModelReport, Options, Standing, Standings};
use crate::format::league::{Conduct, Unrated};
use crate::game::Suite;
use crate::spec::{BotKind, BotSettings, FormatSettings, LeagueSettings, Settings, clock_text};
use crate::store::StoredTournament;
use crate::terminal::large_number;
use crate::usage::usage;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct SuiteRating {
    #[cfg_attr(test, schemars(with = "String"))]
    pub suite: Suite,
    pub bot: String,
    /// The hash of its code or of a model's settings.
    pub version: String,
    /// With `low` and `high`, its 95% interval. All three are null if it is `unrated`.
    pub elo: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// Why it has no number.
    pub unrated: Option<Unrated>,
    /// The result, in a sentence.
    pub text: String,
    pub games: u32,
    pub wins: f64,
    pub forfeits: u32,
    /// How many of the games reached the round limit.
    pub adjudicated: u32,
    /// For a model, in the games that count.
    pub requests: Option<u64>,
    /// In and out.
    pub tokens: Option<u64>,
    /// In dollars, if its prices are known.
    pub cost: Option<f64>,
    /// The share of its turns that a fallback finished.
    pub fallback_share: Option<f64>,
    pub model: Option<ModelReport>,
    /// The version of the arbiter that played the games.
    pub arbiter: String,
    /// The day of the last game, in UTC.
    pub date: Option<String>,
    /// The command that plays it again. A program is given by its name, and a model has no address.
    pub command: String,
    /// What a reader of the rating should know, in sentences.
    pub notes: Vec<String>,
    /// The results folder.
    pub folder: String,
}

impl SuiteRating {
    /// Also returns the bot's row in the standings.
    pub(crate) async fn of(stored: &StoredTournament) -> Result<(Self, Standing)> {
        let StoredTournament { store, tournament, folder } = stored;
        let settings = Settings::of(tournament)?;
        let FormatSettings::League(league @ LeagueSettings { suite: Some(suite), newcomer, .. }) =
            &settings.format
        else {
            return Err(usage(format!("{} has no run of `arbiter rate`", folder.display())));
        };
        let standings = Standings::of(store, tournament, folder, &Options::default()).await?;
        let row = standings.standings.iter().find(|row| row.entry == *newcomer);
        let row = row.context("the bot is not in the standings")?;
        let last_games =
            store.games_after(tournament.id, tournament.played.saturating_sub(1)).await?;
        let unrated = why_unrated(*suite, row);
        let number = |figure: f64| unrated.is_none().then_some(figure);
        let model = row.model.as_ref();
        let mut rating = Self {
            suite: *suite,
            bot: row.bot.clone(),
            version: row.version.clone(),
            elo: number(row.rating.elo),
            low: number(row.rating.low),
            high: number(row.rating.high),
            unrated,
            text: describe(*suite, row, unrated),
            games: row.record.games,
            wins: row.record.wins.count(),
            forfeits: row.record.faults,
            adjudicated: standings.adjudicated(),
            requests: model.map(|_| metric(row, "requests") as u64),
            tokens: model.map(|model| model.tokens),
            cost: model.and_then(|model| model.cost),
            fallback_share: model.map(|model| model.fallback_share),
            model: model.cloned(),
            arbiter: tournament.arbiter.clone(),
            date: last_games.last().map(|game| game.finished_at.strftime("%F").to_string()),
            command: command(*suite, league, &settings),
            notes: Vec::new(),
            folder: folder.to_string_lossy().into(),
        };
        // The ends are rounded.
        if rating
            .low
            .zip(rating.high)
            .is_some_and(|(low, high)| high - low > 2.0 * league.precision + 1.0)
        {
            rating
                .notes
                .push(format!("It stopped before its interval was within ±{}.", league.precision));
        }
        if settings.seed.is_some() {
            rating.notes.push("Its games had a --seed, whose dice a bot can learn.".into());
        }
        rating.notes.extend(note_of_variables(&settings.bots[newcomer.index()]));
        rating.notes.extend(rating.unfinished_spending());
        Ok((rating, row.clone()))
    }

    /// If a model was asked more than the games that count show.
    pub(crate) fn unfinished_spending(&self) -> Option<String> {
        let model = self.model.as_ref()?;
        let spent = model.spent;
        let is_priced = model.settings.microdollars(0.0, 0.0, 0.0).is_some();
        let cost = if is_priced {
            format!(" and {}", dollars(Some(spent.dollars)))
        } else {
            String::new()
        };
        (spent.tokens.unsigned_abs() > model.tokens).then(|| {
            format!(
                "With its unfinished games, it took {} tokens{cost}.",
                large_number(spent.tokens as f64)
            )
        })
    }
}

/// Their values may be secret.
fn note_of_variables(bot: &BotSettings) -> Option<String> {
    let set = bot.env.iter().filter(|(_, value)| !value.is_empty());
    let names = Vec::from_iter(set.map(|(name, _)| name.as_str())).join(", ");
    (!names.is_empty()).then(|| {
        format!(
            "It ran with these variables, which need --env unless its bot.toml sets them: {names}."
        )
    })
}

fn metric(row: &Standing, name: &str) -> f64 {
    row.record.metrics.get(name).copied().unwrap_or(0.0)
}

fn why_unrated(suite: Suite, row: &Standing) -> Option<Unrated> {
    let games = row.record.games;
    let conduct = Conduct {
        games,
        forfeits: row.record.faults,
        turns: metric(row, "turns"),
        fallbacks: metric(row, "fallbacks"),
    };
    let wins = row.record.wins.count();
    Unrated::of(suite, &conduct, row.rating.low, row.rating.high)
        .or((wins == 0.0).then_some(Unrated::NoWins))
        .or((wins == f64::from(games)).then_some(Unrated::NoLosses))
}

fn describe(suite: Suite, row: &Standing, unrated: Option<Unrated>) -> String {
    let Standing { bot, rating, record, .. } = row;
    let games = counted(record.games, "game", "games");
    let opponents = suite.opponents();
    let (weakest, _) = opponents[0];
    let (strongest, _) = opponents[opponents.len() - 1];
    let reason = match unrated {
        None => {
            return format!(
                "{bot} is rated {} on {suite} (95% interval {} to {}), after {games}.",
                fixed(rating.elo, 0),
                fixed(rating.low, 0),
                fixed(rating.high, 0)
            );
        }
        Some(Unrated::Forfeits) => format!("it forfeited {} of its {games}", record.faults),
        Some(Unrated::Fallbacks) => {
            let share = percent(metric(row, "fallbacks"), metric(row, "turns"));
            format!("its answers failed so often that a fallback finished {share} of its turns")
        }
        Some(Unrated::BelowScale) => {
            format!("{games} show that it is weaker than house:{weakest}, where the scale begins")
        }
        Some(Unrated::AboveScale) => {
            format!("{games} show that it is stronger than house:{strongest}, where the scale ends")
        }
        Some(Unrated::NoWins) if record.games == 0 => "it has finished no game".into(),
        Some(Unrated::NoWins) => format!("it has won none of its {games}"),
        Some(Unrated::NoLosses) => format!("it has lost none of its {games}"),
    };
    format!("{bot} has no rating on {suite}: {reason}.")
}

fn command(suite: Suite, league: &LeagueSettings, settings: &Settings) -> String {
    let bot = &settings.bots[league.newcomer.index()];
    let mut words = vec!["arbiter".into(), "rate".into(), as_typed(bot)];
    let mut flag = |name: &str, value: String| words.extend([name.to_owned(), value]);
    flag("--suite", suite.to_string());
    flag("--precision", league.precision.to_string());
    if let Some(games) = league.max_games {
        flag("--max-games", games.to_string());
    }
    if bot.model().is_none_or(|model| model.timed) {
        flag("--time", clock_text(settings.time));
    }
    if let Some(seed) = settings.seed {
        flag("--seed", seed.to_string());
    }
    for (name, value) in bot.param_values().iter() {
        flag("--param", format!("{}:{name}={value}", bot.name));
    }
    shell_words::join(words)
}

fn as_typed(bot: &BotSettings) -> String {
    match &bot.kind {
        BotKind::Model(model) => model.as_typed(),
        BotKind::House(kind) => format!("house:{kind}"),
        BotKind::Remote => "remote".into(),
        BotKind::Human => "human".into(),
        _ => bot.name.clone(),
    }
}
