//! A prompt in words, with the ids that a bot's author sees in code.

use super::Narrator;
use super::position::{holder, mission};
use crate::bot::Prompt;
use crate::risk::{Legal, Owner, TerritoryId, View};

/// A longer list is cut, so that a large map still fits a screen.
const MAX_LISTED: usize = 42;

fn list<T>(items: impl IntoIterator<Item = T>, each: impl FnMut(T) -> String) -> String {
    let mut all: Vec<String> = items.into_iter().map(each).collect();
    if all.len() > MAX_LISTED {
        let more = all.len() - MAX_LISTED;
        all.splice(MAX_LISTED.., [format!("and {more} more")]);
    }
    all.join(", ")
}

/// Lines of a label and a description.
pub fn describe_prompt(prompt: &Prompt) -> Vec<(String, String)> {
    let Prompt { view, legal, decision_id, rejection, .. } = prompt;
    let View { game, seat, round, board, .. } = view;
    let narrator = Narrator::anonymous(game);
    let phase = view.phase.map(|phase| phase.to_string()).unwrap_or_default();
    let seats = game.seats().len();
    let mut lines = vec![
        ("game".into(), format!("{} on {}, {seats} seats", game.rules().mode, game.map().name())),
        (
            "prompt".into(),
            format!("seat {seat}, round {round}, {phase} phase, decision_id {decision_id}"),
        ),
    ];
    for owner in game.seats().map(Owner::Seat).chain([Owner::Neutral]) {
        let label = if owner == Owner::Seat(*seat) { "yours".into() } else { holder(view, owner) };
        let held = board.owned_by(owner);
        lines.push((
            label,
            list(held, |id| format!("{} ({id}) {}", game.map()[id].name, board.armies(id))),
        ));
    }
    let hand = list(&view.hand, |&card| format!("{card}: {}", narrator.card(card)));
    lines.push(("hand".into(), hand));
    for progress in &view.missions {
        lines
            .push(("mission".into(), format!("{}: {}", progress.mission, mission(view, progress))));
    }
    lines.extend(rejection.iter().map(|rejection| ("rejection".into(), rejection.to_string())));
    for (order, which) in moves(view, legal).iter().filter(|(_, which)| !which.is_empty()) {
        lines.push(("legal".into(), format!("{order} {which}")));
    }
    lines.extend(legal.done.then(|| ("legal".into(), "done".into())));
    lines.retain(|(_, description)| !description.is_empty());
    lines
}

fn ids(territories: &[TerritoryId]) -> String {
    list(territories, ToString::to_string)
}

/// Each kind of order, with those of it that are legal.
fn moves(view: &View, legal: &Legal) -> [(&'static str, String); 8] {
    let trades = legal.trades.iter().map(|set| (set.cards.map(|card| card.0), set.armies));
    let deploy = Some(legal.deploy_armies).filter(|&armies| armies > 0);
    let defend = view.front.filter(|_| legal.defend_dice > 0);
    let fortifies = legal
        .fortifies
        .iter()
        .map(|it| format!("from {} to {}", ids(&it.sources), ids(&it.targets)));
    [
        ("pick", ids(&legal.picks)),
        ("trade", list(trades, |(cards, armies)| format!("{cards:?} for {armies}"))),
        ("deploy", list(deploy, |armies| format!("exactly {armies} on your territories"))),
        ("attack", list(&legal.attacks, |option| format!("{}→{}", option.source, option.target))),
        ("defend", list(defend, |front| format!("{} with 1 or 2 dice", front.target))),
        ("move_in", list(legal.move_in, |it| format!("{} to {} armies", it.least, it.most))),
        ("fortify", fortifies.collect::<Vec<_>>().join("; ")),
        ("claim", list(&legal.claims, ToString::to_string)),
    ]
}
