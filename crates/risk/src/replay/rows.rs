//! A seat's decisions, as rows for training.

use serde_json::json;

use super::{Action, Mismatch, Playback, Replay};
use crate::referee::Talk;
use crate::risk::Seat;
use crate::wire::{Encode, pb, write_events};

impl Replay {
    /// A line of JSON for each of the seat's orders, with only what it was sent. The first has the game.
    pub fn decision_rows(&self, seat: Seat) -> Result<String, Mismatch> {
        let result = &self.result;
        let own = &result.seats[seat.index()];
        let outcome =
            json!({ "place": own.place, "won": own.has_won(), "end": result.ending.to_string() });
        let mut playback = Playback::new(self)?;
        let mut rows = String::new();
        loop {
            let prompt = playback.prompt().filter(|prompt| prompt.view.seat == seat).cloned();
            let Some(step) = playback.advance()? else { return Ok(rows) };
            if let (Some(prompt), Action::Order(order)) = (prompt, &step.action) {
                let mut row = json!({
                    "view": prompt.view.to_message::<pb::risk::View>(),
                    "legal": prompt.legal.to_message::<pb::risk::Legal>(),
                    "events": write_events(&prompt.events),
                    "order": order.to_message::<pb::risk::Order>(),
                    "outcome": outcome,
                });
                if let Some(diplomacy) = &prompt.diplomacy {
                    let reply = pb::Reply::of_talk(&Talk::of_events(&step.events));
                    row["diplomacy"] = json!(pb::Diplomacy::from(diplomacy));
                    row["say"] = json!(reply.say);
                    row["offer_truce"] = json!(reply.offer_truce);
                    row["accept_truce"] = json!(reply.accept_truce);
                }
                if rows.is_empty() {
                    row["game"] = json!(pb::risk::Game::from(&*self.game));
                }
                rows += &format!("{row}\n");
            }
        }
    }
}
