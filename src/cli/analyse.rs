//! `arbiter analyse`: where one bot gains and loses.

use anyhow::Result;
use arbiter_referee::counted;
use arbiter_risk::analysis::{Analysis, Holdings, Round, WorstDecision};
use serde_json::json;

use super::flags::SourceFlags;
use super::output::{TextTable, percent, print, print_json, quoted};
use super::progress::{Display, with_progress};
use crate::report::analysis::analyse;
use crate::store::ResultsSource;

const EXAMPLES: &str = "\
Examples:
  arbiter tournament --bot mybot --bot house:level:6 --seats 4 --out results/trial
  arbiter analyse results/trial --bot mybot";

/// The rounds that the table has. JSON has them all.
const ROUNDS_SHOWN: [usize; 11] = [1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 40];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    source: SourceFlags,
    /// The bot, by its name in the standings
    #[arg(long, value_name = "NAME")]
    bot: String,
    /// How many likely mistakes to list
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(..=1000))]
    worst: u16,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) async fn run(Args { source, bot, worst, json }: Args) -> Result<()> {
    let source = source.source();
    let stored = source.open().await?;
    let analysing = async |progress: &_| analyse(&stored, &bot, worst.into(), progress).await;
    let analysis = with_progress(Display::Bar, analysing).await;
    stored.store.close().await;
    let analysis = analysis?;
    if json {
        let mut all = serde_json::to_value(&analysis)?;
        for (index, decision) in analysis.worst.iter().enumerate() {
            all["worst"][index]["watch"] = json!(watch_command(&source, decision));
        }
        return print_json(&all);
    }
    print(format!(
        "{}\n\n\
         At the start of each round, while it was in the game (its opponents in brackets):\n\n{}\n{}",
        summary(&analysis),
        rounds(&analysis.rounds),
        worst_decisions(&source, &analysis.worst),
    ))
}

fn summary(Analysis { bot, games, seats, wins, luck, luck_margin, .. }: &Analysis) -> String {
    let in_seats = if seats > games { format!(", with {seats} seats") } else { String::new() };
    format!(
        "{bot} won {} of {}{in_seats}.\n\
         Luck moved its estimated win chance by {} points a game. Within ±{:.1} is ordinary.",
        percent(*wins, (*games).into()),
        counted(*games, "game", "games"),
        points(*luck),
        100.0 * luck_margin,
    )
}

fn points(change: f64) -> String {
    // Adding zero takes the sign off -0.
    format!("{:+.1}", (1000.0 * change).round() / 10.0 + 0.0)
}

fn rounds(rounds: &[Round]) -> String {
    let headings = [
        "round",
        "games",
        "armies",
        "territories",
        "income",
        "largest stack",
        "continents",
        "went on to win",
    ];
    let mut table = TextTable::new(headings);
    let cells = |it: &Holdings| {
        let counts = [it.armies, it.territories, it.income, it.largest_stack, it.continents];
        counts
            .map(|count| format!("{count:.1}"))
            .into_iter()
            .chain([format!("{:.0}%", 100.0 * it.win_chance)])
    };
    let is_shown =
        |round: &&Round| ROUNDS_SHOWN.contains(&round.round) || round.round == rounds[0].round;
    for Round { round, games, bot, opponents } in rounds.iter().filter(is_shown) {
        let mut theirs = opponents.iter().flat_map(cells).map(|cell| format!(" ({cell})"));
        let both = cells(bot).map(|own| own + &theirs.next().unwrap_or_default());
        table.push([round.to_string(), games.to_string()].into_iter().chain(both));
    }
    table.to_string()
}

fn worst_decisions(source: &ResultsSource, worst: &[WorstDecision]) -> String {
    let mut text = String::from(if worst.is_empty() {
        ""
    } else {
        "Decisions to look at, likeliest mistakes first:\n"
    });
    for decision @ WorstDecision { game, round, order, preferred, .. } in worst {
        let when = if *round == 0 { "the set-up".into() } else { format!("round {round}") };
        text += &format!("\nGame {game}, {when}: {order}\n");
        text.extend(preferred.iter().map(|order| format!("    house:search prefers: {order}\n")));
        text += &format!("    {}\n", watch_command(source, decision));
    }
    text
}

/// A database's URL may have a password, so the command leaves that to `ARBITER_DATABASE`.
fn watch_command(source: &ResultsSource, decision: &WorstDecision) -> String {
    let mut command = String::from("arbiter watch");
    command.extend(source.folder.iter().map(|folder| format!(" {}", quoted(folder.display()))));
    command.extend(source.tournament.iter().map(|name| format!(" --tournament {}", quoted(name))));
    format!("{command} --game {} --decision {}", decision.game, decision.decision)
}
