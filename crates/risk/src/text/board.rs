//! A prompt in words, with the ids that a bot's author sees in code.

use crate::bot::Prompt;
use crate::risk::{Legal, Owner, TerritoryId, View};
use crate::text::Narrator;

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
pub fn describe_prompt(
    Prompt { view, legal, decision_id, rejection, .. }: &Prompt,
) -> Vec<(String, String)> {
    let game = &view.game;
    let narrator = Narrator::anonymous(&view.game);
    let phase = view.phase.map(|phase| phase.to_string()).unwrap_or_default();
    let mode = game.rules().mode;
    let map = game.map().name();
    let seats = game.seats().len();
    let mut lines = vec![
        ("game".into(), format!("{mode} on {map}, {seats} seats")),
        (
            "prompt".into(),
            format!(
                "seat {}, round {}, {phase} phase, decision_id {decision_id}",
                view.seat, view.round
            ),
        ),
    ];
    let territory =
        |id: TerritoryId| format!("{} ({id}) {}", game.map()[id].name, view.board.armies(id));
    for seat in game.seats() {
        let label = if seat == view.seat { "yours".into() } else { format!("seat {seat}") };
        lines.push((label, list(view.board.held_by(seat), territory)));
    }
    lines.push(("neutral".into(), list(view.board.owned_by(Owner::Neutral), territory)));
    lines.push((
        "hand".into(),
        list(&view.hand, |&card| format!("{card}: {}", narrator.card(card))),
    ));
    for progress in &view.missions {
        let id = progress.mission;
        let text = &game.mission(progress.mission).text;
        lines.push((
            "mission".into(),
            format!("{id}: {text} ({} of {})", progress.have, progress.need),
        ));
    }
    lines.extend(rejection.iter().map(|rejection| ("rejection".into(), rejection.to_string())));
    lines.extend(
        moves(view, legal)
            .into_iter()
            .filter(|(_, which)| !which.is_empty())
            .map(|(order, which)| ("legal".into(), format!("{order} {which}"))),
    );
    lines.extend(legal.done.then(|| ("legal".into(), "done".into())));
    lines.retain(|(_, description)| !description.is_empty());
    lines
}

fn moves(view: &View, legal: &Legal) -> [(&'static str, String); 8] {
    let ids = |territories: &[TerritoryId]| list(territories, ToString::to_string);
    let when = |applies: bool, words: String| if applies { words } else { String::new() };
    let fortifies = legal
        .fortifies
        .iter()
        .map(|range| format!("from {} to {}", ids(&range.sources), ids(&range.targets)));
    [
        ("pick", ids(&legal.picks)),
        (
            "trade",
            list(&legal.trades, |set| {
                format!("{:?} for {}", set.cards.map(|card| card.0), set.armies)
            }),
        ),
        (
            "deploy",
            when(
                legal.deploy_armies > 0,
                format!("exactly {} on your territories", legal.deploy_armies),
            ),
        ),
        ("attack", list(&legal.attacks, |option| format!("{}→{}", option.source, option.target))),
        (
            "defend",
            view.front
                .filter(|_| legal.defend_dice > 0)
                .map(|front| format!("{} with 1 or 2 dice", front.target))
                .unwrap_or_default(),
        ),
        (
            "move_in",
            legal
                .move_in
                .map(|range| format!("{} to {} armies", range.least, range.most))
                .unwrap_or_default(),
        ),
        ("fortify", fortifies.collect::<Vec<_>>().join("; ")),
        ("claim", list(&legal.claims, ToString::to_string)),
    ]
}
