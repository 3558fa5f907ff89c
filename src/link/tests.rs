use std::sync::Arc;
use std::time::Duration;

use arbiter_referee::{Entrant, Fault, FaultKind, GameKey, Seat, TimeControl};
use arbiter_risk::referee::Referee;
use arbiter_risk::risk::{Game, Map, Rules};
use futures_util::{FutureExt, StreamExt};
use prost::Message;
use tokio::sync::watch;

use super::clock::Clock;
use super::outbox::{List, Outbox};
use super::*;
use crate::process::log::Log;
use crate::spec::log_file_name;
use crate::wire::pb::play_request::Kind as Request;
use crate::wire::pb::play_response::Kind as Response;
use crate::wire::{MAX_MESSAGE_BYTES, pb};

const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

#[tokio::test]
async fn the_clock_runs_but_not_through_a_stall() {
    let clock = Clock::start();
    clock.sleep(ms(100)).await;
    let before = clock.now();
    std::thread::sleep(ms(500));
    tokio::task::yield_now().await;
    assert!(before >= ms(100) && clock.now() - before <= ms(80));
}

fn read_response(bytes: &[u8]) -> Response {
    pb::PlayResponse::decode(bytes).unwrap().kind.unwrap()
}

#[test]
fn an_outbox_sends_the_welcome_and_then_all_in_order_in_lists_that_fit() {
    let mut outbox = Outbox::new(pb::Welcome::default());
    for game_id in 0..5000 {
        let start = pb::GameStart { game_id, key_hash: vec![1; 1000], ..Default::default() };
        outbox.push(List::Starts, |writer| writer.generated(&start));
    }
    assert!(matches!(read_response(&outbox.pop().unwrap()), Response::Welcome(_)));
    let (mut ids, mut messages) = (Vec::new(), 0);
    while let Some(message) = outbox.pop() {
        let Response::Updates(updates) = read_response(&message) else {
            panic!("a second welcome")
        };
        ids.extend(updates.starts.iter().map(|start| start.game_id));
        assert!(message.len() < MAX_MESSAGE_BYTES && outbox.items() == 5000 - ids.len());
        messages += 1;
    }
    assert!(ids.into_iter().eq(0..5000) && messages < 100 && outbox.is_empty());
}

#[test]
fn a_start_never_comes_before_an_earlier_end() {
    let mut outbox = Outbox::default();
    for list in [List::Starts, List::Ends, List::Starts, List::Prompts, List::Starts, List::Ends] {
        outbox.push(list, |_| {});
    }
    let counts = std::iter::from_fn(|| outbox.pop()).map(|message| match read_response(&message) {
        Response::Updates(updates) => (updates.starts.len(), updates.ends.len()),
        other => panic!("{other:?}"),
    });
    assert_eq!(counts.collect::<Vec<_>>(), [(1, 1), (2, 1)]);
}

#[test]
fn a_log_keeps_its_head_and_its_tail_and_counts_the_cut_even_across_runs() {
    let folder = tempfile::tempdir().unwrap();
    let text = || std::fs::read_to_string(folder.path().join("bot.log")).unwrap();
    let mut log = Log::new(folder.path(), "bot");
    log.write(b"first");
    assert_eq!(text(), "first");
    log.write(&vec![b'.'; 3 << 20]);
    log.write(b"last");
    log.save_tail();
    let cut = (3 << 20) + 9 - (1 << 20) - (64 << 10);
    assert!(text().starts_with("first") && text().ends_with("last"));
    assert!(text().contains(&format!("{cut} bytes were cut")) && text().len() < 1200 << 10);

    let mut log = Log::new(folder.path(), "bot");
    log.write(b"resumed");
    log.save_tail();
    assert!(text().starts_with("first") && text().ends_with("here]\nresumed"));
}

#[test]
fn a_logs_name_stays_in_its_folder_and_is_its_bots_own() {
    let names = ["a b", "a/b", "a_b", "../a", ".."].map(log_file_name);
    assert!(names.iter().all(|name| !name.contains('/') && !name.starts_with('.')));
    assert_eq!(std::collections::HashSet::from(names).len(), 5);
}

/// A link on a clock that moves by hand, and a game to ask about.
struct Fixture {
    clock: Clock,
    link: Arc<Link>,
    referee: Referee,
}

const LAUNCHED: Option<Duration> = None;
const REMOTE: Option<Duration> = Some(ms(30_000));

fn request(kind: Request) -> crate::game::Request {
    pb::PlayRequest { kind: Some(kind) }.into()
}

fn hello() -> crate::game::Request {
    request(Request::Hello(pb::Hello { protocol_version: 1, max_games: 9, ..Default::default() }))
}

fn reply(game_id: u32, decision_id: u32) -> crate::game::Request {
    let reply = pb::Reply { game_id, decision_id, ..Default::default() };
    request(Request::Replies(pb::Replies { replies: vec![reply] }))
}

/// It must have no answer.
fn notices_in(inbox: &GameInbox) -> Notices {
    let Some(Mail::Notices(notices)) = inbox.try_take() else { panic!("no notices come first") };
    *notices
}

/// Reads all that waits, and counts the starts and the prompts in it.
fn drain(outbound: &mut Outbound) -> (usize, usize) {
    let mut counts = (0, 0);
    // The outbound may yield once before a list.
    while let Some(Some(Ok(bytes))) =
        outbound.next().now_or_never().or_else(|| outbound.next().now_or_never())
    {
        if let Response::Updates(updates) = read_response(&bytes) {
            counts = (counts.0 + updates.starts.len(), counts.1 + updates.prompts.len());
        }
    }
    counts
}

impl Fixture {
    fn new(grace: Option<Duration>) -> Self {
        let clock = Clock::stopped();
        let options = LinkOptions { name: "bot".into(), parallel: 2, grace, host: None };
        let link = Arc::new(Link::new(options, clock.clone(), watch::Sender::new(())));
        let game = Arc::new(Game::new(Map::classic(), Rules::default(), 3).unwrap());
        let entrant = Entrant::new("bot");
        let (referee, _) = Referee::new(game, GameKey([0; 32]), vec![entrant; 3], None);
        Self { clock, link, referee }
    }

    fn is_absent(&self) -> bool {
        self.link.is_absent(Duration::ZERO)
    }

    /// Starts a game, with its first prompt open.
    fn ask(&self) -> (LinkSeat, Arc<GameInbox>) {
        let inbox = Arc::default();
        let seat = self.link.take_seat(&inbox, Seat(0));
        seat.start(&pb::GameStart::write(seat.game_id(), &self.referee.table().start(Seat(0))));
        seat.ask(self.referee.prompt().unwrap().into());
        (seat, inbox)
    }

    fn with_clocks(mut self) -> Self {
        let game = self.referee.table().state().game().clone();
        let lineup = vec![Entrant::new("bot"); 3];
        let time = TimeControl::parse("20").unwrap();
        self.referee = Referee::new(game, GameKey([0; 32]), lineup, time).0;
        self
    }
}

#[tokio::test]
async fn an_answer_counts_once_for_its_own_prompt() {
    let fixture = Fixture::new(LAUNCHED);
    let (mut connection, _outbound) = fixture.link.connect(hello()).unwrap();
    let ((_first, inbox), (_second, other_inbox)) = (fixture.ask(), fixture.ask());
    assert_eq!(fixture.link.load(), None, "it offered nine games, and may have two");
    fixture.clock.advance(ms(100));
    for (game, decision, counts) in [(0, 1, false), (7, 0, false), (0, 0, true), (0, 0, false)] {
        assert!(connection.receive(reply(game, decision), 10).await);
        let charged = inbox.try_take().map(|mail| match mail {
            Mail::Answer(answer) => answer.charged,
            Mail::Notices(notices) => panic!("{notices:?}"),
        });
        assert_eq!(charged, counts.then_some(ms(100)));
    }
    assert!(other_inbox.try_take().is_none());
}

#[tokio::test]
async fn silence_times_out_unshared_and_a_launched_bot_is_then_given_no_more() {
    for (grace, load) in [(LAUNCHED, None), (REMOTE, Some(1))] {
        let fixture = Fixture::new(grace);
        let (mut connection, _outbound) = fixture.link.connect(hello()).unwrap();
        let ((seat, inbox), _other) = (fixture.ask(), fixture.ask());
        fixture.clock.advance(ms(60));
        assert_eq!(seat.check_deadline(Some(ms(100))), PromptStatus::Open(ms(40)));
        fixture.clock.advance(ms(41));
        assert_eq!(seat.check_deadline(Some(ms(100))), PromptStatus::TimedOut(ms(101)));
        connection.receive(reply(0, 0), 10).await;
        drop(seat);
        assert!(inbox.try_take().is_none() && fixture.link.load() == load);
    }
}

#[tokio::test]
async fn a_bot_that_works_through_its_prompts_is_not_silent() {
    let fixture = Fixture::new(LAUNCHED);
    let (mut connection, _outbound) = fixture.link.connect(hello()).unwrap();
    let (_first, (second, _)) = (fixture.ask(), fixture.ask());
    fixture.clock.advance(ms(90));
    connection.receive(reply(0, 0), 10).await;
    fixture.clock.advance(ms(40));
    assert_eq!(second.check_deadline(Some(ms(100))), PromptStatus::Open(ms(100 - 40)));
}

#[tokio::test]
async fn a_slow_bots_other_games_wait_uncharged_until_it_answers_or_hangs() {
    let fixture = Fixture::new(REMOTE).with_clocks();
    let (mut connection, mut outbound) = fixture.link.connect(hello()).unwrap();
    let [(_first, _), (second, _), (third, _), (fourth, _)] = [(); 4].map(|()| fixture.ask());
    assert_eq!(drain(&mut outbound), (4, 1));
    fixture.clock.advance(ms(900));
    connection.receive(reply(0, 0), 10).await;
    assert_eq!(drain(&mut outbound), (0, 1));
    assert_eq!(second.check_deadline(Some(ms(1000))), PromptStatus::Open(ms(1000)));

    fixture.clock.advance(ms(1001));
    assert_eq!(second.check_deadline(Some(ms(1000))), PromptStatus::TimedOut(ms(1001)));
    assert_eq!(drain(&mut outbound), (0, 0), "it may still be thinking about that game");
    fixture.clock.advance(ms(5001));
    third.check_deadline(Some(ms(1000)));
    assert_eq!(drain(&mut outbound), (0, 2));
    fixture.clock.advance(ms(1001));
    assert_eq!(fourth.check_deadline(Some(ms(1000))), PromptStatus::TimedOut(ms(1001)));
}

#[tokio::test]
async fn a_launched_bot_is_asked_only_once_it_has_a_core() {
    let cores = Arc::new(tokio::sync::Semaphore::new(1));
    let [first, second] = [(); 2].map(|()| Fixture::new(LAUNCHED).with_clocks());
    let mut sharing = Box::pin(futures_util::future::join(
        first.link.share_cores(&cores, None),
        second.link.share_cores(&cores, None),
    ));
    let (mut connection, mut first_outbound) = first.link.connect(hello()).unwrap();
    let (_connection, mut second_outbound) = second.link.connect(hello()).unwrap();
    sharing.as_mut().now_or_never();
    let (_first_seat, (second_seat, _)) = (first.ask(), second.ask());
    sharing.as_mut().now_or_never();
    assert_eq!((drain(&mut first_outbound), drain(&mut second_outbound)), ((1, 1), (1, 0)));

    second.clock.advance(ms(5000));
    connection.receive(reply(0, 0), 10).await;
    sharing.as_mut().now_or_never();
    assert_eq!(drain(&mut second_outbound), (0, 1));
    assert_eq!(second_seat.check_deadline(Some(ms(100))), PromptStatus::Open(ms(100)));
}

#[test]
fn a_lost_connection_is_a_crash_once_the_clock_or_the_grace_is_used_up() {
    for (grace, allowance) in [(LAUNCHED, REMOTE), (REMOTE, REMOTE), (REMOTE, None)] {
        let fixture = Fixture::new(grace);
        let connection = fixture.link.connect(hello()).unwrap();
        let (seat, _) = fixture.ask();
        drop(connection);
        fixture.clock.advance(ms(29_999));
        assert!(matches!(seat.check_deadline(allowance), PromptStatus::Open(_)));
        fixture.clock.advance(ms(2));
        assert!(
            matches!(seat.check_deadline(allowance), PromptStatus::Disconnected(fault) if fault.kind == FaultKind::Crash)
        );
    }
}

#[tokio::test]
async fn a_new_connection_gets_no_prompt_before_its_start_and_the_old_one_is_not_heard() {
    let fixture = Fixture::new(REMOTE);
    let (mut old, mut old_outbound) = fixture.link.connect(hello()).unwrap();
    let (seat, inbox) = fixture.ask();
    let (_new, mut outbound) = fixture.link.connect(hello()).unwrap();
    assert_eq!(old_outbound.next().await, Some(Err(CloseReason::Replaced)));
    assert!(!old.receive(reply(0, 0), 10).await);
    drop(old);
    assert_eq!(notices_in(&inbox).reconnected, [Seat(0)]);

    let (start, prompt) =
        (fixture.referee.table().start(Seat(0)), fixture.referee.prompt().unwrap());
    let start = pb::GameStart::write(seat.game_id(), &start);
    seat.ask(prompt.into());
    assert_eq!(drain(&mut outbound), (0, 0));
    assert!(seat.start(&start) && !seat.start(&start));
    seat.ask_again(prompt.into());
    assert_eq!(drain(&mut outbound), (1, 1));
}

#[test]
fn a_launched_bot_has_one_connection_and_its_first_fault_stands() {
    let fixture = Fixture::new(LAUNCHED);
    let _connection = fixture.link.connect(hello()).unwrap();
    assert!(matches!(fixture.link.connect(hello()), Err(CloseReason::ProtocolError(_))));
    let (_seat, inbox) = fixture.ask();
    fixture.link.protocol_error("garbage");
    fixture.link.close(CloseReason::Done, Fault::new(FaultKind::Crash, "it exited"));
    for inbox in [inbox, fixture.ask().1] {
        assert_eq!(
            notices_in(&inbox).forfeits,
            [(Seat(0), Fault::new(FaultKind::Illegal, "garbage"))]
        );
    }
}

#[test]
fn a_bot_that_does_not_read_gets_no_more_games_until_it_does() {
    let fixture = Fixture::new(REMOTE);
    let (_connection, mut outbound) = fixture.link.connect(hello()).unwrap();
    let given = (0..1000).map_while(|_| fixture.link.load().map(|_| drop(fixture.ask()))).count();
    assert!((2..20).contains(&given) && !fixture.is_absent());
    fixture.clock.advance(ms(30_001));
    assert!(fixture.is_absent());
    assert_eq!(drain(&mut outbound), (given, given));
    assert!(fixture.link.load() == Some(0) && !fixture.is_absent());
}

#[tokio::test]
async fn only_a_connection_in_which_it_could_be_seated_renews_a_bots_grace() {
    // The milliseconds before it says that it leaves, if it does, and before it hangs up.
    for (leaves, stays, is_renewed) in
        [(None, 0, false), (Some(0), 5000, false), (None, 5000, true), (Some(5000), 0, true)]
    {
        let fixture = Fixture::new(REMOTE);
        fixture.clock.advance(ms(60_000));
        drop(fixture.link.connect(hello()).unwrap());
        fixture.clock.advance(ms(20_000));
        assert!(!fixture.is_absent());
        let (mut connection, _outbound) = fixture.link.connect(hello()).unwrap();
        if let Some(after) = leaves {
            fixture.clock.advance(ms(after));
            connection.receive(request(Request::Leave(pb::Leave {})), 0).await;
        }
        fixture.clock.advance(ms(stays));
        drop(connection);
        fixture.clock.advance(ms(20_000));
        assert_eq!(fixture.is_absent(), !is_renewed, "{leaves:?}, {stays}");
    }
}

#[tokio::test]
async fn a_bot_that_leaves_finishes_its_games_and_is_offered_no_other() {
    let fixture = Fixture::new(LAUNCHED);
    let (mut connection, mut outbound) = fixture.link.connect(hello()).unwrap();
    let (seat, inbox) = fixture.ask();
    connection.receive(request(Request::Leave(pb::Leave {})), 2).await;
    assert!(fixture.link.offer_seat(&inbox, Seat(1)).is_none());
    assert_eq!(drain(&mut outbound), (1, 1));
    assert!(fixture.link.retired().now_or_never().is_none());
    drop(seat);
    assert_eq!(outbound.next().await, None);
    assert!(fixture.link.retired().now_or_never().is_some());
}

#[tokio::test]
async fn stale_replies_are_a_flood_only_when_they_come_fast() {
    let fixture = Fixture::new(LAUNCHED);
    let (mut connection, _outbound) = fixture.link.connect(hello()).unwrap();
    for _ in 0..50_000 {
        fixture.clock.advance(ms(3));
        assert!(connection.receive(reply(5, 5), 10).await);
    }
    for _ in 0..20_000 {
        connection.receive(reply(5, 5), 10).await;
    }
    assert!(fixture.link.fault().unwrap().detail.contains("flooded"));
}

#[tokio::test]
async fn a_batch_for_a_busy_bot_waits_to_grow_but_not_for_long() {
    let fixture = Fixture::new(LAUNCHED);
    let (mut connection, mut outbound) = fixture.link.connect(hello()).unwrap();
    let ask = |games| Vec::from_iter((0..games).map(|_| fixture.ask()));
    let _unanswered = ask(9);
    assert_eq!(drain(&mut outbound), (9, 9));
    // The timer cannot fire while this task keeps the runtime's only thread.
    let _waiting = ask(8);
    assert_eq!(drain(&mut outbound), (0, 0));
    connection.receive(reply(0, 0), 10).await;
    assert_eq!(drain(&mut outbound), (8, 8), "as many wait as the bot has yet to answer");

    let _alone = ask(1);
    assert_eq!(drain(&mut outbound), (0, 0));
    assert!(outbound.next().await.is_some_and(|list| list.is_ok()));
}
