//! An outside game between two rulings of its process: who has been asked, and what is held. It does
//! no I/O, and the referee drives it as it does Risk's.

use arbiter_referee::{Ending, GameResult, Scoresheet, Seat, Taken};

use super::limits::{MAX_ACTION_BYTES, excerpt};
use super::message::{End, Prompt};
use super::position::{self, Position, View};
use crate::wire::pb;

/// How many of the legal actions a rejection names.
const ACTIONS_NAMED: usize = 12;

/// What the game's process is asked.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Question {
    Start,
    Play(Vec<(Seat, String)>),
    Forfeit(Seat),
}

pub(super) struct Table {
    scoresheet: Scoresheet,
    handles_forfeits: bool,
    /// `None` until the process has started the game.
    position: Option<Position>,
    /// By seat.
    turns: Vec<Turn>,
    /// The seats that people have.
    pub(super) screens: Vec<Seat>,
    /// Those that the process has yet to hear of. They wait until no prompt is open, so that no
    /// seat learns of another's clock, and so that all who fail at one move fail alike.
    untold_forfeits: Vec<Seat>,
    has_just_forfeited: bool,
    decisions: u32,
    rounds: u32,
}

#[derive(Clone, Default)]
enum Turn {
    #[default]
    Idle,
    /// It is to move, and has no prompt open.
    Due,
    Asked(Prompt),
    Held(String),
}

impl Table {
    pub(super) fn new(scoresheet: Scoresheet, handles_forfeits: bool) -> Self {
        Self {
            turns: vec![Turn::Idle; scoresheet.lineup().len()],
            scoresheet,
            handles_forfeits,
            position: None,
            screens: Vec::new(),
            untold_forfeits: Vec::new(),
            has_just_forfeited: false,
            decisions: 0,
            rounds: 0,
        }
    }

    pub(super) fn seats(&self) -> impl Iterator<Item = Seat> + use<> {
        Seat::first(self.turns.len())
    }

    pub(super) fn position(&self) -> Option<&Position> {
        self.position.as_ref()
    }

    pub(super) fn view(&self, seat: Seat) -> Option<&View> {
        self.position.as_ref().map(|position| &position.views[seat.index()])
    }

    pub(super) fn prompt(&self, seat: Seat) -> Option<&Prompt> {
        match &self.turns[seat.index()] {
            Turn::Asked(prompt) => Some(prompt),
            _ => None,
        }
    }

    pub(super) fn untold_forfeits(&self) -> &[Seat] {
        &self.untold_forfeits
    }

    fn has_open_prompt(&self) -> bool {
        self.turns.iter().any(|turn| matches!(turn, Turn::Asked(_)))
    }

    fn has_forfeited(&self, seat: Seat) -> bool {
        self.scoresheet.result(seat).fault.is_some()
    }

    fn is_over(&self) -> bool {
        let is_cut_short =
            !self.handles_forfeits && !self.untold_forfeits.is_empty() && !self.has_open_prompt();
        is_cut_short || self.position.as_ref().is_some_and(|position| position.to_move.is_empty())
    }

    pub(super) fn has_question(&self) -> bool {
        !self.has_open_prompt() && !self.is_over()
    }

    /// What the process must answer before the game can go on.
    pub(super) fn question(&self) -> Option<Question> {
        if !self.has_question() {
            return None;
        }
        let Some(position) = &self.position else { return Some(Question::Start) };
        let mut moves = Vec::new();
        for (seat, turn) in self.seats().zip(&self.turns) {
            if let Turn::Held(action) = turn {
                moves.push((seat, action.clone()));
            }
        }
        if moves.len() == position.to_move.len() {
            return Some(Question::Play(moves));
        }
        self.untold_forfeits.first().copied().map(Question::Forfeit)
    }

    /// The seats that must not be to move once `question` is answered.
    pub(super) fn seats_out_after(&self, question: &Question) -> Vec<Seat> {
        let mut out = Vec::from_iter(self.seats().filter(|&seat| self.has_forfeited(seat)));
        out.retain(|&it| !self.untold_forfeits.contains(&it) || *question == Question::Forfeit(it));
        out
    }

    /// Takes the position that `question` led to.
    pub(super) fn advance(&mut self, question: &Question, next: Position) {
        self.has_just_forfeited = matches!(question, Question::Forfeit(_));
        match question {
            Question::Start => {}
            Question::Forfeit(seat) => self.untold_forfeits.retain(|untold| untold != seat),
            Question::Play(moves) => {
                self.rounds += 1;
                for (seat, _) in moves {
                    self.decisions += 1;
                    self.scoresheet.result_mut(*seat).decisions += 1;
                    self.turns[seat.index()] = Turn::Idle;
                }
            }
        }
        for seat in self.seats() {
            let is_to_move = position::is_to_move(&next, seat) && !self.has_forfeited(seat);
            // After another's forfeit, an action stands if its seat would be asked the same.
            let is_same = self.view(seat).is_some_and(|view| {
                let next = &next.views[seat.index()];
                view.observation == next.observation && view.legal_actions == next.legal_actions
            });
            let turn = &mut self.turns[seat.index()];
            match turn {
                _ if !is_to_move => *turn = Turn::Idle,
                Turn::Held(_) if is_same => {}
                Turn::Due => {}
                _ => {
                    *turn = Turn::Due;
                    self.scoresheet.start_turn(seat);
                }
            }
        }
        self.position = Some(next);
    }

    /// Gives up an action that the process has refused.
    pub(super) fn take_held(&mut self, seat: Seat) -> Option<String> {
        match std::mem::replace(&mut self.turns[seat.index()], Turn::Due) {
            Turn::Held(action) => Some(action),
            _ => None,
        }
    }

    /// A prompt with the seat's view, and nothing to answer.
    pub(super) fn news(&self, seat: Seat) -> Prompt {
        Prompt {
            seat,
            decision_id: 0,
            time_left: None,
            observation: self.view(seat).map(|view| view.observation.clone()).unwrap_or_default(),
            legal_actions: Vec::new(),
            rejection: None,
            screen: self.screen(seat, true),
        }
    }

    fn screen(&self, seat: Seat, is_news: bool) -> Option<pb::Screen> {
        let view = self.view(seat).filter(|_| self.screens.contains(&seat))?;
        Some(pb::Screen { picture: view.picture.clone(), is_news })
    }

    /// `None` until the game is over.
    pub(super) fn result(&self) -> Option<GameResult> {
        let scores = &self.position.as_ref().filter(|_| self.is_over())?.scores;
        let has_forfeited = Vec::from_iter(self.seats().map(|seat| self.has_forfeited(seat)));
        let mut seats = self.scoresheet.placed(&position::places(scores, &has_forfeited));
        for (seat, &score) in seats.iter_mut().zip(scores) {
            seat.score = Some(score);
        }
        let is_forfeit = scores.is_empty() || self.has_just_forfeited;
        Some(GameResult {
            ending: if is_forfeit { Ending::Forfeit } else { Ending::Finished },
            rounds: self.rounds,
            decisions: self.decisions,
            seats,
        })
    }

    pub(super) fn end(&self, seat: Seat) -> End {
        let Prompt { observation, screen, .. } = self.news(seat);
        End {
            seat,
            outcome: self.result().map(|result| (result.ending, result.places())),
            scores: self.position().map(|position| position.scores.clone()).unwrap_or_default(),
            observation,
            screen,
            fault: self.scoresheet.result(seat).fault.clone(),
        }
    }
}

impl arbiter_referee::Table for Table {
    type Order = String;
    type Talk = ();
    type Event = ();
    type Rejection = String;

    fn scoresheet(&self) -> &Scoresheet {
        &self.scoresheet
    }

    fn scoresheet_mut(&mut self) -> &mut Scoresheet {
        &mut self.scoresheet
    }

    fn deciding(&self) -> Option<Seat> {
        let first = self.position.as_ref()?.to_move.first()?;
        // A seat whose last try has just failed may yet forfeit along with the others.
        let is_ruling = self.turns.iter().any(|turn| matches!(turn, Turn::Due));
        (is_ruling || !self.is_over()).then_some(Seat(*first as u8))
    }

    fn unasked(&self) -> Option<Seat> {
        let due = self.seats().find(|seat| matches!(self.turns[seat.index()], Turn::Due));
        due.filter(|_| self.untold_forfeits.is_empty())
    }

    fn is_playing(&self, seat: Seat) -> bool {
        !self.has_forfeited(seat)
    }

    fn decisions(&self) -> u32 {
        self.decisions
    }

    fn ask(&mut self, seat: Seat, rejection: Option<String>) {
        let prompt = Prompt {
            decision_id: self.scoresheet.next_decision_id(seat),
            time_left: self.scoresheet.time_left(seat),
            legal_actions: self.view(seat).map(|it| it.legal_actions.clone()).unwrap_or_default(),
            rejection,
            screen: self.screen(seat, false),
            ..self.news(seat)
        };
        self.turns[seat.index()] = Turn::Asked(prompt);
    }

    fn is_asking(&self, seat: Seat) -> bool {
        self.prompt(seat).is_some()
    }

    fn mark_answered(&mut self, seat: Seat) {
        self.turns[seat.index()] = Turn::Due;
    }

    fn play(&mut self, seat: Seat, action: &String, _: &[()]) -> Result<Taken, String> {
        if Self::is_oversized(action) {
            return Err(format!("an action has at most {MAX_ACTION_BYTES} bytes"));
        }
        match self.view(seat) {
            Some(view) if !position::allows(view, action) => Err(not_listed(action, view)),
            _ => {
                self.turns[seat.index()] = Turn::Held(action.clone());
                Ok(Taken::Held)
            }
        }
    }

    fn fall_back(&mut self, _: Seat) -> Option<String> {
        None
    }

    fn forfeit(&mut self, seats: &[Seat]) {
        let position = self.position.as_ref();
        let has_mover =
            position.is_some_and(|it| seats.iter().any(|&s| position::is_to_move(it, s)));
        if !self.handles_forfeits && !has_mover {
            self.turns.fill(Turn::Idle);
        }
        for seat in seats {
            self.turns[seat.index()] = Turn::Idle;
        }
        self.untold_forfeits.extend(seats);
    }

    fn take_events(&mut self) -> Vec<()> {
        Vec::new()
    }

    fn is_oversized(action: &String) -> bool {
        action.len() > MAX_ACTION_BYTES
    }
}

pub(super) fn not_listed(action: &str, view: &View) -> String {
    let named = view.legal_actions.iter().take(ACTIONS_NAMED).map(|legal| excerpt(legal));
    let more = if view.legal_actions.len() > ACTIONS_NAMED { ", …" } else { "" };
    let named = Vec::from_iter(named).join(", ");
    format!("{} is not one of the legal actions: {named}{more}", excerpt(action))
}
