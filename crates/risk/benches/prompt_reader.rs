//! What the direct prompt reader gains over prost's generated code, on the prompts of real games.
//!
//! ```sh
//! cargo bench -p arbiter-risk --bench prompt_reader
//! ```

use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use arbiter_risk::bot::Prompt;
use arbiter_risk::risk::{Game, Map, Mode, Rules, Seat};
use arbiter_risk::sim::{HouseBot, Simulation};
use arbiter_risk::wire::{Encode, ProtoWriter, pb, read_prompt};
use prost::Message;

const GAMES: u64 = 50;
/// The two readers take turns this many times, and each one's quickest pass counts.
const PASSES: u32 = 15;

/// Makes the `Prompt` what the bytes say.
type Reader = fn(&[u8], &Arc<Game>, &mut Prompt);

fn direct(bytes: &[u8], game: &Arc<Game>, prompt: &mut Prompt) {
    read_prompt(bytes, game, prompt).unwrap();
}

fn generated(bytes: &[u8], game: &Arc<Game>, prompt: &mut Prompt) {
    *prompt = pb::Prompt::decode(bytes).unwrap().read(game).unwrap();
}

fn main() {
    println!("| rules | work | prost, ns | direct, ns | prost / direct |\n|---|---|---|---|---|");
    for mode in [Mode::Domination, Mode::Mission] {
        let game = Arc::new(Game::new(Map::classic(), Rules::new(mode), 4).unwrap());
        let prompts = prompts_of_raiders(&game);

        compare(&format!("{mode} | reading a prompt"), &game, &prompts, |prompt| {
            black_box(prompt);
        });

        let mut raider = HouseBot::Raider.new_bot(&Simulation::new(game.clone(), 0).start(Seat(0)));
        let mut encoded = Vec::new();
        compare(&format!("{mode} | and deciding and replying"), &game, &prompts, |prompt| {
            let reply = raider.decide(prompt);
            encoded.clear();
            (1, prompt.decision_id, &reply).encode(&mut ProtoWriter(&mut encoded));
            black_box(&encoded);
        });
    }
}

fn prompts_of_raiders(game: &Arc<Game>) -> Vec<Vec<u8>> {
    let mut prompts = Vec::new();
    for seed in 0..GAMES {
        let record = |sim: &Simulation| {
            let mut bytes = Vec::new();
            (1, sim.prompt().unwrap()).encode(&mut ProtoWriter(&mut bytes));
            prompts.push(bytes);
            false
        };
        let mut sim = Simulation::new(game.clone(), seed);
        sim.play_until(|start| HouseBot::Raider.new_bot(start), record);
    }
    prompts
}

/// Prints the time that each reader takes over a prompt, with `then` called on each.
fn compare(label: &str, game: &Arc<Game>, prompts: &[Vec<u8>], mut then: impl FnMut(&Prompt)) {
    let mut prompt = Prompt::blank(game.clone(), Seat(0));
    let mut quickest = [Duration::MAX; 2];
    for _ in 0..PASSES {
        for (read, quickest) in [generated as Reader, direct].into_iter().zip(&mut quickest) {
            let begun = Instant::now();
            for bytes in prompts {
                read(bytes, game, &mut prompt);
                then(&prompt);
            }
            *quickest = begun.elapsed().min(*quickest);
        }
    }
    let [generated, direct] = quickest.map(|time| time.as_nanos() as f64 / prompts.len() as f64);
    println!("| {label} | {generated:.0} | {direct:.0} | {:.2} |", generated / direct);
}
