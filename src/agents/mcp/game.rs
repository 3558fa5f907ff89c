//! An agent's game, between the tools that it calls and its seat.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::runtime::Handle;
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::Said;
use crate::agents::instructions::instructions;
use crate::agents::plan::Plan;
use crate::agents::position::news;
use crate::agents::seat::{Next, PlanningSeat};
use crate::client::{Bot, Client, GameEnd, GameStart, Prompt, Reply};
use crate::config::Agent;

/// How long a tool waits for the agent's turn. Callers often give up after a minute.
const TURN_WAIT: Duration = Duration::from_secs(45);
const LAST_EVENTS_SHOWN: usize = 20;
const NO_GAME: &str = "No game has begun. Call new_game.";

/// Finds an agent its games.
#[tonic::async_trait]
pub(crate) trait GameHost: Send + Sync {
    /// Has `seat` play one game, or stops at `stop`. Returns anything to add to its result.
    async fn host(&self, seat: AgentSeat, stop: CancellationToken) -> Result<String>;
}

#[derive(Default)]
struct GameState {
    stage: Stage,
    /// The rules, until the agent has been given them.
    unread_instructions: Option<String>,
    result: String,
}

#[derive(Default)]
enum Stage {
    #[default]
    NoGame,
    Waiting,
    /// A resignation is sent as `None`.
    Asking {
        question: String,
        answers: mpsc::Sender<Option<String>>,
    },
    Over(Said),
}

pub(crate) struct AgentGames {
    host: Arc<dyn GameHost>,
    state: watch::Sender<GameState>,
    stop: CancellationToken,
    games: TaskTracker,
}

impl AgentGames {
    pub(crate) fn new(host: Arc<dyn GameHost>) -> Arc<Self> {
        let stop = CancellationToken::new();
        Arc::new(Self { host, state: watch::Sender::default(), stop, games: TaskTracker::new() })
    }

    /// Stops the game under way, which then has no result.
    pub(crate) async fn close(&self) {
        self.stop.cancel();
        self.games.close();
        self.games.wait().await;
    }

    pub(super) async fn new_game(&self) -> Said {
        let is_new = self.state.send_if_modified(|state| {
            let is_free = matches!(state.stage, Stage::NoGame | Stage::Over(_));
            if is_free {
                *state = GameState { stage: Stage::Waiting, ..GameState::default() };
            }
            is_free
        });
        if !is_new {
            return Err("A game is under way. Call look to see it, or resign.".into());
        }
        let host = self.host.clone();
        let state = self.state.clone();
        let stop = self.stop.clone();
        self.games.spawn(async move {
            let hosted = host.host(AgentSeat(state.clone()), stop).await;
            state.send_modify(|state| {
                state.stage = Stage::Over(match hosted {
                    Ok(more) => Ok(format!("{}\n{more}", state.result).trim().into()),
                    Err(error) => Err(format!("The game cannot go on: {error:#}")),
                });
            });
        });
        self.look().await
    }

    pub(super) async fn look(&self) -> Said {
        let mut changes = self.state.subscribe();
        let has_news = |state: &GameState| !matches!(state.stage, Stage::Waiting);
        let _ = tokio::time::timeout(TURN_WAIT, changes.wait_for(has_news)).await;
        let mut rules = None;
        self.state.send_modify(|state| rules = state.unread_instructions.take());
        let text = match &self.state.borrow().stage {
            Stage::NoGame => return Err(NO_GAME.into()),
            Stage::Waiting => "It is not your turn yet. Call look to wait for it.".into(),
            Stage::Asking { question, .. } => question.clone(),
            Stage::Over(said) => said.clone()?,
        };
        Ok(rules.map_or(text.clone(), |rules| {
            format!("{rules}\n\nGive each plan as the arguments of the tool play.\n\n{text}")
        }))
    }

    /// `plan` is JSON.
    pub(super) async fn play(&self, plan: String) -> Said {
        self.answer(Some(plan))?;
        self.look().await
    }

    pub(super) async fn resign(&self) -> Said {
        self.answer(None)?;
        self.look().await
    }

    fn answer(&self, answer: Option<String>) -> Result<(), &'static str> {
        let mut answered = Ok(());
        self.state.send_modify(|state| match &state.stage {
            Stage::Asking { answers, .. } => {
                let _ = answers.try_send(answer);
                state.stage = Stage::Waiting;
            }
            Stage::NoGame => answered = Err(NO_GAME),
            Stage::Waiting => answered = Err("It is not your turn. Call look to wait for it."),
            Stage::Over(_) => answered = Err("The game is over. Call new_game for another."),
        });
        answered
    }
}

/// The agent's side of one game.
#[derive(Clone)]
pub(crate) struct AgentSeat(watch::Sender<GameState>);

impl AgentSeat {
    /// Plays one game at the daemon that `client` dials.
    pub(crate) async fn play(self, client: Client) -> Result<()> {
        let new_bot = {
            let client = client.clone();
            move |start: &GameStart| {
                client.leave();
                self.start(start);
                AgentBot { seat: PlanningSeat::for_agent(start), agent: self.clone() }
            }
        };
        let runtime = Handle::current();
        Ok(tokio::task::spawn_blocking(move || runtime.block_on(client.play(new_bot))).await??)
    }
}

struct AgentBot {
    seat: PlanningSeat,
    agent: AgentSeat,
}

impl Bot for AgentBot {
    fn decide(&mut self, prompt: &Prompt) -> Reply {
        loop {
            let question = match self.seat.next(prompt) {
                Next::Reply(reply) => return reply,
                Next::Question(question) => question.text,
            };
            // This blocks the thread while the agent thinks. The connection has other threads.
            let asking = self.agent.ask(question);
            match tokio::task::block_in_place(|| Handle::current().block_on(asking)) {
                Some(plan) => self.seat.take_answer(prompt, &plan, Plan::read(&plan)),
                None => return Reply::resign(),
            }
        }
    }

    fn game_over(&mut self, end: &GameEnd) {
        self.agent.end(end);
    }
}

#[tonic::async_trait]
impl Agent for AgentSeat {
    fn start(&self, start: &GameStart) {
        self.0.send_modify(|state| state.unread_instructions = Some(instructions(&start.game, "")));
    }

    async fn ask(&self, question: String) -> Option<String> {
        let (answers, mut answer) = mpsc::channel(1);
        self.0.send_modify(|state| state.stage = Stage::Asking { question, answers });
        answer.recv().await.flatten()
    }

    fn end(&self, end: &GameEnd) {
        let events: Vec<String> =
            end.events.iter().filter_map(|event| news(&end.view, event)).collect();
        let latest = &events[events.len().saturating_sub(LAST_EVENTS_SHOWN)..];
        let mut lines: Vec<String> = latest.iter().map(|line| format!("- {line}")).collect();
        lines.extend(
            end.fault
                .iter()
                .map(|fault| format!("You forfeited ({}): {}", fault.kind, fault.detail)),
        );
        lines.push(match &end.outcome {
            Some(outcome) => {
                let place = outcome.places[end.view.seat.index()];
                format!(
                    "The game is over ({}). Your place: {place} of {}.",
                    outcome.ending,
                    outcome.places.len()
                )
            }
            None => "The game is over: the arbiter abandoned it, and it does not count.".into(),
        });
        self.0.send_modify(|state| state.result = lines.join("\n"));
    }
}
