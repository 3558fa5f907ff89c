//! A model or an agent in one seat of one game.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::instructions::instructions;
use super::ledger::Request;
use super::model::Model;
use super::plan::{Plan, SchemaOptions, schema};
use super::seat::{Next, PlanningSeat, Question};
use crate::client::{GameEnd, GameStart, Prompt, Reply};
use crate::config::Agent;
use crate::referee::Exchange;

/// What a transcript has in the place of a plan when an agent gives up.
const RESIGNATION: &str = "resign";

/// Who makes a seat's plans.
#[derive(Clone)]
pub(crate) enum Planner {
    Model(Arc<Model>),
    Agent(Arc<dyn Agent>),
}

impl fmt::Debug for Planner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Model(_) => "Model",
            Self::Agent(_) => "Agent",
        })
    }
}

pub(crate) struct ModelSeat {
    planner: Planner,
    /// `None` until its game starts.
    seat: Option<PlanningSeat>,
    instructions: Arc<str>,
    is_first_request: bool,
    has_resigned: bool,
    /// What its answers at the open decision have taken.
    thinking_time: Duration,
}

impl ModelSeat {
    pub(crate) fn new(planner: Planner) -> Self {
        Self {
            planner,
            seat: None,
            instructions: "".into(),
            is_first_request: true,
            has_resigned: false,
            thinking_time: Duration::ZERO,
        }
    }

    pub(crate) fn is_timed(&self) -> bool {
        matches!(&self.planner, Planner::Model(model) if model.settings.timed)
    }

    pub(crate) fn start(&mut self, start: &GameStart) {
        match &self.planner {
            Planner::Model(model) => {
                self.instructions = instructions(&start.game, &model.settings.instructions).into();
                self.seat = Some(PlanningSeat::for_model(start));
            }
            Planner::Agent(agent) => {
                agent.start(start);
                self.instructions = instructions(&start.game, "").into();
                self.seat = Some(PlanningSeat::for_agent(start));
            }
        }
    }

    pub(crate) fn end(&self, end: &GameEnd) {
        if let Planner::Agent(agent) = &self.planner {
            agent.end(end);
        }
    }

    fn seat(&mut self) -> &mut PlanningSeat {
        self.seat.as_mut().expect("its game has started")
    }

    /// With a reply comes the time to charge for it.
    pub(crate) fn next(&mut self, prompt: &Prompt) -> (Next, Duration) {
        let next =
            if self.has_resigned { Next::Reply(Reply::resign()) } else { self.seat().next(prompt) };
        match next {
            reply @ Next::Reply(_) => (reply, std::mem::take(&mut self.thinking_time)),
            question => (question, Duration::ZERO),
        }
    }

    /// Puts a question to the planner. Hand the answer to [`Self::take_answer`].
    pub(crate) fn ask(
        &self,
        prompt: &Prompt,
        question: Question,
    ) -> impl Future<Output = Result<(Exchange, Option<Request>)>> + use<> {
        let planner = self.planner.clone();
        let prompt = prompt.clone();
        let instructions = self.instructions.clone();
        let is_first_request = self.is_first_request;
        async move {
            let (mut exchange, request) = match planner {
                Planner::Model(model) => {
                    let (exchange, request) =
                        ask_model(&model, &prompt, &instructions, question).await?;
                    (exchange, Some(request))
                }
                Planner::Agent(agent) => (ask_agent(agent.as_ref(), question).await, None),
            };
            if is_first_request {
                exchange.instructions = instructions.to_string();
            }
            Ok((exchange, request))
        }
    }

    pub(crate) fn take_answer(&mut self, prompt: &Prompt, exchange: &Exchange) {
        self.is_first_request = false;
        self.thinking_time += Duration::from_millis(exchange.millis.into());
        let mut plan = Plan::read(&exchange.answer);
        if let Planner::Model(model) = &self.planner {
            if plan.is_err() && exchange.cut_off {
                let limit = model.settings.max_tokens;
                plan = Err(format!("it was cut off at the limit of {limit} tokens"));
            }
            self.add_usage_metrics(exchange);
        } else if exchange.answer == RESIGNATION {
            self.has_resigned = true;
            return;
        }
        self.seat().take_answer(prompt, &exchange.answer, plan);
    }

    fn add_usage_metrics(&mut self, exchange: &Exchange) {
        let seat = self.seat();
        seat.add_metric("requests", 1.0);
        seat.add_metric("input_tokens", exchange.input_tokens.into());
        seat.add_metric("cached_tokens", exchange.cached_tokens.into());
        seat.add_metric("output_tokens", exchange.output_tokens.into());
        if let Some(microdollars) = exchange.microdollars {
            seat.add_metric("cost", f64::from(microdollars) / 1e6);
        }
    }
}

async fn ask_model(
    model: &Model,
    prompt: &Prompt,
    instructions: &str,
    question: Question,
) -> Result<(Exchange, Request)> {
    let schema = schema(SchemaOptions {
        map: Some(prompt.view.map()),
        view: question.is_second_try.then_some(&prompt.view),
        is_bounded: model.settings.provider.is_own_server(),
        has_talk: prompt.diplomacy.is_some(),
    });
    model.ask(prompt.view.round, instructions, &question.text, &schema).await
}

async fn ask_agent(agent: &dyn Agent, question: Question) -> Exchange {
    let started = Instant::now();
    let mut exchange = Exchange::default();
    exchange.answer = agent.ask(question.text.clone()).await.unwrap_or(RESIGNATION.into());
    exchange.request = question.text;
    exchange.millis = started.elapsed().as_millis().try_into().unwrap_or(u32::MAX);
    exchange
}
