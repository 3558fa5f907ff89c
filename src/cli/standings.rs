//! `arbiter standings`: the ratings, and what lies behind them.

use anyhow::Result;
use arbiter_core::counted;

use super::flags::SourceFlags;
use super::output::{Style, TextTable, duration, percent, print, print_json};
use super::{models, standings_csv, what_if};
use crate::format::knockout::Stage;
use crate::report::standings::{
    Options, SeatChances, SkippedListing, Standing, Standings, Truces, UnknownBot,
};
use crate::store::StoredTournament;
use crate::usage::{OrUsage, usage};

/// With more bots the grid is too wide to read, and is left to `--json` and the viewer.
const GRID_BOTS: usize = 10;

const EXAMPLES: &str = "\
Examples:
  arbiter standings results/cup
  arbiter standings results/cup --exclude cheater --anchor strategist=1500 --csv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    source: SourceFlags,
    /// Rate without this bot's games
    #[arg(long, value_name = "BOT")]
    exclude: Vec<String>,
    /// Pin a bot's rating, instead of the mean, at 1500 or at ELO
    #[arg(long, value_name = "BOT[=ELO]", value_parser = anchor)]
    anchor: Option<(String, f64)>,
    #[command(flatten)]
    style: Style,
}

fn anchor(text: &str) -> Result<(String, f64), &'static str> {
    match text.rsplit_once('=').and_then(|(name, elo)| Some((name, elo.parse::<f64>().ok()?))) {
        Some((name, elo)) if elo.abs() <= 100_000.0 => Ok((name.into(), elo)),
        Some(_) => Err("ELO must be from -100000 to 100000"),
        None => Ok((text.into(), 1500.0)),
    }
}

pub(super) async fn run(Args { source, exclude, anchor, style }: Args) -> Result<()> {
    let StoredTournament { store, tournament, folder } = source.source().open().await?;
    if let Some(chances) = SeatChances::of(&store, &tournament).await? {
        store.close().await;
        if !exclude.is_empty() || anchor.is_some() {
            return Err(usage(
                "these games go on from one position, so there are no ratings to change",
            ));
        }
        return print_chances(&chances, style);
    }
    let options = Options { exclude, anchor };
    let standings = Standings::of(&store, &tournament, &folder, &options).await;
    let teams = store.teams(Some(tournament.id)).await;
    store.close().await;
    let standings = match standings {
        Err(error) if error.is::<UnknownBot>() => return Err(error).or_usage(),
        other => other?,
    };
    if style.json {
        print_json(&standings)
    } else if style.csv {
        print(standings_csv::write(&standings, &teams?)?)
    } else {
        let left_out = match standings.excluded_games {
            0 => String::new(),
            games => format!(", and {games} left out"),
        };
        let games = counted(standings.games, "game", "games");
        let details = if standings.games > 0 { details(&standings) } else { String::new() };
        print(format!("{games}{left_out}\n\n{}\n{details}", summary(&standings)))
    }
}

fn print_chances(chances: &SeatChances, style: Style) -> Result<()> {
    if style.json {
        print_json(chances)
    } else if style.csv {
        print(what_if::to_csv(chances)?)
    } else {
        print(what_if::describe(chances))
    }
}

/// What to say if some of the games were not played to their end.
pub(super) fn limit_caveat(adjudicated: u32, games: u32) -> Option<String> {
    let games = counted(games, "game", "games");
    (adjudicated > 0).then(|| {
        format!(
            "{adjudicated} of {games} reached the round limit or the decision limit, and went to \
             the seat that was ahead."
        )
    })
}

/// The table, and whatever a reader must know to trust it.
pub(super) fn summary(standings: &Standings) -> String {
    let has_models = standings.standings.iter().any(|bot| bot.model.is_some());
    let headings =
        ["rank", "<bot", "Elo", "95% interval", "games", "win rate", "faults", "a decision"];
    let mut table = TextTable::new(
        headings.into_iter().chain(models::HEADINGS.into_iter().filter(|_| has_models)),
    );
    let winners = standings.standings.iter().filter(|bot| bot.games > 0 && !bot.upper_bound);
    let best_elo = winners.map(|bot| bot.elo).fold(f64::MIN, f64::max);
    for bot in standings.standings.iter().filter(|bot| bot.current) {
        let (elo, interval) = match bot {
            Standing { games: 0, .. } => ("-".into(), "no games".into()),
            // Such a bound says nothing, and would look like a lead.
            Standing { upper_bound: true, .. } if bot.high >= best_elo => {
                ("-".into(), "no wins".into())
            }
            Standing { upper_bound: true, .. } => (format!("< {:.0}", bot.high), "no wins".into()),
            _ if bot.low == bot.high => (format!("{:.0}", bot.elo), "anchor".into()),
            _ => (format!("{:.0}", bot.elo), format!("{:.0} to {:.0}", bot.low, bot.high)),
        };
        let name = label(standings, bot);
        let games = bot.games.to_string();
        let faults = bot.faults.to_string();
        let win_rate = percent(bot.wins.count(), bot.games.into());
        let is_timed = bot.seconds_a_decision > 0.0;
        let pace = if is_timed { duration(bot.seconds_a_decision) } else { "-".into() };
        let cells = [bot.rank.to_string(), name, elo, interval, games, win_rate, faults, pace];
        table.push(cells.into_iter().chain(bot.model.iter().flat_map(models::cells)));
    }
    let mut text = table.to_string();
    let caveats = caveats(standings);
    if !caveats.is_empty() {
        text += &format!("\n{}\n", caveats.join("\n"));
    }
    if standings.standings.iter().any(|bot| bot.truces.is_some()) {
        let mut table = TextTable::new(["<truces"].into_iter().chain(Truces::HEADINGS));
        for bot in standings.standings.iter().filter(|bot| bot.current) {
            table.push(
                [label(standings, bot)].into_iter().chain(bot.truces.unwrap_or_default().cells()),
            );
        }
        text += &format!("\n{table}");
    }
    if let Some(placings) = &standings.knockout {
        let mut table = TextTable::new(["place", "<bot"]);
        placings
            .iter()
            .for_each(|placing| table.push([placing.place.to_string(), placing.bot.clone()]));
        text += &format!("\nThe knockout\n{table}");
    }
    text
}

/// Its name, with its version if the standings have several.
fn label(standings: &Standings, bot: &Standing) -> String {
    let has_versions = standings.standings.iter().filter(|other| other.bot == bot.bot).count() > 1;
    let name =
        bot.display_name.as_ref().map_or(bot.bot.clone(), |shown| format!("{shown} [{}]", bot.bot));
    if has_versions { format!("{name} ({:.12})", bot.version) } else { name }
}

fn caveats(standings: &Standings) -> Vec<String> {
    const LAG_WORTH_SHOWING: f64 = 0.005;
    let mut lines = Vec::from_iter(limit_caveat(standings.adjudicated(), standings.games));
    if standings.ranked_by == "low" && standings.games > 0 {
        lines.push("A ladder ranks bots by the low end of their interval.".into());
    }
    for bot in &standings.standings {
        lines.extend(
            bot.withdrawn.iter().map(|reason| format!("{} was withdrawn: {reason}", bot.bot)),
        );
        if bot.group > 0 && bot.games > 0 {
            lines.push(format!("{} is in group {}, which no chain of games connects to the rest: its Elo does not compare.", bot.bot, bot.group + 1));
        }
        if bot.lag_seconds >= LAG_WORTH_SHOWING {
            let lag = duration(bot.lag_seconds);
            lines.push(format!("{} was refunded {lag} a decision for its distance.", bot.bot));
        }
        for fault in &bot.first_faults {
            let log = fault.log.as_ref().map(|log| format!(" (log: {log})")).unwrap_or_default();
            let count = bot.faults_by_kind[fault.kind];
            let detail = fault.detail.replace('\n', " ");
            lines.push(format!(
                "{}: {count} × {}, first in game {} at decision {}: {detail}{log}",
                bot.bot, fault.kind, fault.game, fault.decision
            ));
        }
    }
    for bot in standings.standings.iter().filter(|bot| bot.hidden && bot.current) {
        lines.push(format!("{} is hidden from the public, and so is listed last.", bot.bot));
    }
    lines.extend(
        standings
            .disqualified
            .iter()
            .map(|bot| format!("{bot} is disqualified, and its games are left out.")),
    );
    for SkippedListing { bot, reason, log } in &standings.skipped {
        let [reason, log] = [reason, log].map(|text| text.as_deref().unwrap_or_default());
        lines.push(format!(
            "{bot} was skipped: {} (log: {log})",
            reason.lines().next().unwrap_or_default()
        ));
    }
    lines.extend(models::caveats(standings));
    for voided in &standings.voided {
        lines.push(format!(
            "Game {} was voided at {}: {}",
            voided.game.id, voided.voided_at, voided.reason
        ));
    }
    lines
}

fn details(standings: &Standings) -> String {
    let bots = || standings.standings.iter().filter(|bot| bot.games > 0 && bot.current);
    let mut certainty =
        TextTable::new(["<bot", "rank", "stronger than next", "wins", "adjudicated", "dice luck"]);
    for bot in bots() {
        let ranks = if bot.rank_low == bot.rank_high {
            bot.rank.to_string()
        } else {
            format!("{} to {}", bot.rank_low, bot.rank_high)
        };
        let stronger = bot.stronger_than_next.map_or("-".into(), |chance| percent(chance, 1.0));
        let luck = format!("{:+.0} armies ({:+.1} σ)", bot.luck, bot.luck_deviations);
        certainty.push([
            label(standings, bot),
            ranks,
            stronger,
            bot.wins.to_string(),
            bot.adjudicated_wins.to_string(),
            luck,
        ]);
    }

    let seats = (0..standings.seat_wins.len()).map(|seat| format!("seat {seat}"));
    let mut by_seat = TextTable::new(["<win rate in".to_owned()].into_iter().chain(seats));
    for bot in bots() {
        let rates = bot
            .seat_wins
            .iter()
            .zip(&bot.seat_games)
            .map(|(wins, &games)| percent(wins.count(), games.into()));
        by_seat.push([label(standings, bot)].into_iter().chain(rates));
    }
    by_seat.push(["all bots".to_owned()].into_iter().chain(
        standings.seat_wins.iter().map(|wins| percent(wins.count(), standings.games.into())),
    ));
    by_seat.push(
        ["worth, in Elo".to_owned()]
            .into_iter()
            .chain(standings.seat_elo.iter().map(|elo| format!("{elo:+.0}"))),
    );

    let endings = standings.endings.iter().map(|(ending, &games)| {
        format!("{ending} {games} ({})", percent(games.into(), standings.games.into()))
    });
    let mut text: String = standings.bracket.iter().flatten().map(stage).collect();
    text += &format!(
        "{certainty}\n{by_seat}\n{}\nEndings: {}\n",
        head_to_head(standings),
        endings.collect::<Vec<_>>().join(", ")
    );
    for bot in standings.standings.iter().filter(|bot| !bot.current) {
        let Standing { elo, low, high, games, .. } = bot;
        let name = label(standings, bot);
        text += &format!(
            "Earlier version: {name}, Elo {elo:.0} ({low:.0} to {high:.0}) in {games} games\n"
        );
    }
    for bot in bots().filter(|bot| !bot.metrics.is_empty()) {
        let sums: Vec<String> = bot
            .metrics
            .iter()
            .map(|(name, sum)| format!("{name} {}", (sum * 1e6).round() / 1e6))
            .collect();
        text += &format!(
            "{} reported: {}\n",
            label(standings, bot),
            sums.join(", ").replace('\n', " ")
        );
    }
    text
}

fn stage(stage: &Stage) -> String {
    let mut rows = TextTable::new(["table", "<bot", "seed", "wins", "games", "<result"]);
    let at_tables = stage.tables.iter().zip(1..).flat_map(|(table, number)| {
        let games = format!("{} of {}", table.played, table.games);
        table.bots.iter().map(move |bot| (number.to_string(), games.clone(), bot))
    });
    let byes = stage.byes.iter().map(|bot| ("bye".to_owned(), String::new(), bot));
    for (table, games, bot) in at_tables.chain(byes) {
        let result = bot.result.map(|result| result.to_string()).unwrap_or_default();
        rows.push([
            table,
            bot.bot.clone(),
            bot.seed.to_string(),
            bot.wins.to_string(),
            games,
            result,
        ]);
    }
    format!("{}\n{rows}\n", stage.title())
}

fn head_to_head(standings: &Standings) -> String {
    let bots: Vec<&Standing> = standings.standings.iter().filter(|bot| bot.current).collect();
    if bots.len() > GRID_BOTS {
        return "Head-to-head results are in --json, and in `arbiter watch`.\n".into();
    }
    let mut grid = TextTable::new(
        ["<wins-losses against".to_owned()]
            .into_iter()
            .chain(bots.iter().map(|bot| format!(" {}", label(standings, bot)))),
    );
    for bot in &bots {
        let cell = |other: &&Standing| {
            let meeting = bot.head_to_head.iter().find(|meeting| meeting.entry == other.entry);
            meeting.map_or("·".into(), |meeting| format!("{}-{}", meeting.wins, meeting.losses))
        };
        grid.push([label(standings, bot)].into_iter().chain(bots.iter().map(cell)));
    }
    grid.to_string()
}
