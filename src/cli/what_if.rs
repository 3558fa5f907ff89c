//! What `arbiter play --from --games` prints.

use anyhow::Result;
use serde_json::json;

use super::output::{TextTable, percent, print, print_json, quoted};
use crate::replay::words::counted;
use crate::stats::standings::SeatChance;
use crate::store::StoredTournament;

pub(super) async fn report(stored: StoredTournament, decision: u32, json: bool) -> Result<()> {
    let StoredTournament { store, tournament, folder } = stored;
    let seats = SeatChance::of_each_seat(&store, &tournament, decision).await?;
    store.close().await;
    if json {
        return print_json(
            &json!({ "decision": decision, "games": tournament.played, "seats": seats }),
        );
    }
    let mut table = TextTable::new(["seat", "<bot", "chance", "95% interval", "faults"]);
    for (number, seat) in seats.into_iter().enumerate() {
        let [chance, low, high] =
            [seat.chance, seat.low, seat.high].map(|share| percent(share, 1.0));
        table.push([
            number.to_string(),
            seat.bot,
            chance,
            format!("{low} to {high}"),
            seat.faults.to_string(),
        ]);
    }
    let games = counted(tournament.played, "game", "games");
    let folder = folder.display();
    print(format!(
        "{games} from decision {decision}\n\n{table}\nResults: {folder}\nNext:    arbiter watch {}",
        quoted(&folder)
    ))
}
