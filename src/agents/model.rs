//! A language model in a seat: asking it until its provider answers, and counting what that costs.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::Value;

use super::instructions::instructions;
use super::ledger::{Ledger, Request};
use super::plan::{Plan, SchemaOptions, schema};
use super::provider::{Failure, FailureKind, ProviderClient};
use super::seat::{Next, PlanningSeat, Question};
use crate::client::{GameStart, Prompt};
use crate::config::{ModelSettings, Provider};
use crate::referee::Exchange;
use crate::store::EntryId;

const FIRST_RETRY_DELAY: Duration = Duration::from_millis(500);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(30);
/// An address that has never answered is more likely wrong than down.
const RETRY_FIRST_CONTACT_FOR: Duration = Duration::from_secs(3);

/// One entry's model, which all its games share.
pub(crate) struct Model {
    name: String,
    entry: EntryId,
    settings: ModelSettings,
    client: ProviderClient,
    ledger: Arc<Ledger>,
    has_answered: AtomicBool,
    /// Whether the user has been told that its provider is failing.
    is_failing: AtomicBool,
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Model").field(&self.name).finish()
    }
}

impl Model {
    pub(crate) fn new(
        name: &str,
        entry: EntryId,
        settings: &ModelSettings,
        ledger: Arc<Ledger>,
    ) -> Result<Self> {
        Ok(Self {
            name: name.into(),
            entry,
            settings: settings.clone(),
            client: ProviderClient::new(settings)?,
            ledger,
            has_answered: AtomicBool::new(false),
            is_failing: AtomicBool::new(false),
        })
    }

    /// Tries until the provider answers. A lasting failure pauses every model.
    async fn ask(
        &self,
        round: u32,
        instructions: &str,
        question: &str,
        schema: &Value,
    ) -> Result<(Exchange, Request)> {
        let mut first_failure = None;
        let mut backoff = FIRST_RETRY_DELAY;
        loop {
            let request = self.ledger.begin_request(round).await?;
            let failure = match self.client.ask(instructions, question, schema).await {
                Ok(exchange) => return self.accept(exchange, request).await,
                Err(failure) => failure,
            };
            drop(request);
            let failing_for = first_failure.get_or_insert_with(Instant::now).elapsed();
            let Failure { message, .. } = &failure;
            let Some(delay) = self.retry_delay(&failure, failing_for, backoff) else {
                let reason = format!("the provider of {} failed with {message}", self.name);
                return Err(self.ledger.pause(reason).await);
            };
            if !self.is_failing.swap(true, Ordering::Relaxed) {
                tracing::warn!("{}: {message}; trying again", self.name);
            }
            tokio::time::sleep(delay).await;
            backoff = (backoff * 2).min(MAX_RETRY_DELAY);
        }
    }

    fn retry_delay(
        &self,
        failure: &Failure,
        failing_for: Duration,
        backoff: Duration,
    ) -> Option<Duration> {
        let mut limit = self.settings.access.0.retry_for;
        let asked_for = match failure.kind {
            FailureKind::Lasting => return None,
            FailureKind::Passing(wait) => wait,
            FailureKind::Unreachable => {
                if !self.has_answered.load(Ordering::Relaxed) {
                    limit = limit.min(RETRY_FIRST_CONTACT_FOR);
                }
                None
            }
        };
        let time_left = limit.checked_sub(failing_for).filter(|left| !left.is_zero())?;
        // Games that failed together should not all try again together.
        let jitter = 0.5 + f64::from(crate::token::random_secret()[0]) / 512.0;
        let delay = backoff.mul_f64(jitter).min(time_left);
        Some(delay.max(asked_for.unwrap_or_default())).filter(|&delay| delay <= time_left)
    }

    async fn accept(&self, exchange: Exchange, request: Request) -> Result<(Exchange, Request)> {
        self.has_answered.store(true, Ordering::Relaxed);
        self.is_failing.store(false, Ordering::Relaxed);
        let first_served_as = self.ledger.record(self.entry, &exchange).await?;
        if exchange.model.is_empty() || exchange.model == first_served_as {
            return Ok((exchange, request));
        }
        drop(request);
        let reason = format!(
            "{} began as {first_served_as:?}, but its provider now serves {:?}, and one rating \
             cannot stand for both (use another --out)",
            self.name, exchange.model
        );
        Err(self.ledger.pause(reason).await)
    }
}

/// A model in one seat of one game.
pub(crate) struct ModelSeat {
    model: Arc<Model>,
    /// `None` until its game starts.
    seat: Option<PlanningSeat>,
    instructions: Arc<str>,
    is_first_request: bool,
    /// What its answers at the open decision have taken.
    thinking_time: Duration,
}

impl ModelSeat {
    pub(crate) fn new(model: Arc<Model>) -> Self {
        Self {
            model,
            seat: None,
            instructions: "".into(),
            is_first_request: true,
            thinking_time: Duration::ZERO,
        }
    }

    pub(crate) fn is_timed(&self) -> bool {
        self.model.settings.timed
    }

    pub(crate) fn start(&mut self, start: &GameStart) {
        self.instructions = instructions(&start.game, &self.model.settings.instructions).into();
        self.seat = Some(PlanningSeat::for_model(start));
    }

    fn seat(&mut self) -> &mut PlanningSeat {
        self.seat.as_mut().expect("its game has started")
    }

    /// With a reply comes the time to charge for it.
    pub(crate) fn next(&mut self, prompt: &Prompt) -> (Next, Duration) {
        match self.seat().next(prompt) {
            reply @ Next::Reply(_) => (reply, std::mem::take(&mut self.thinking_time)),
            question => (question, Duration::ZERO),
        }
    }

    /// Puts a question to the model. Hand the answer to [`Self::take_answer`].
    pub(crate) fn ask(
        &self,
        prompt: &Prompt,
        question: Question,
    ) -> impl Future<Output = Result<(Exchange, Request)>> + use<> {
        let model = self.model.clone();
        let schema = schema(SchemaOptions {
            map: Some(prompt.view.map()),
            view: question.is_second_try.then_some(&prompt.view),
            is_bounded: matches!(model.settings.provider, Provider::Compatible | Provider::Ollama),
            has_talk: prompt.diplomacy.is_some(),
        });
        let instructions = self.instructions.clone();
        let is_first_request = self.is_first_request;
        let round = prompt.view.round;
        async move {
            let (mut exchange, request) =
                model.ask(round, &instructions, &question.text, &schema).await?;
            if is_first_request {
                exchange.instructions = instructions.to_string();
            }
            Ok((exchange, request))
        }
    }

    pub(crate) fn take_answer(&mut self, prompt: &Prompt, exchange: &Exchange) {
        self.is_first_request = false;
        self.thinking_time += Duration::from_millis(exchange.millis.into());
        let limit = self.model.settings.max_tokens;
        let plan = Plan::read(&exchange.answer).map_err(|cause| {
            if exchange.cut_off {
                format!("it was cut off at the limit of {limit} tokens")
            } else {
                cause
            }
        });
        let seat = self.seat();
        seat.take_answer(prompt, &exchange.answer, plan);
        seat.add_metric("requests", 1.0);
        seat.add_metric("input_tokens", exchange.input_tokens.into());
        seat.add_metric("cached_tokens", exchange.cached_tokens.into());
        seat.add_metric("output_tokens", exchange.output_tokens.into());
        if let Some(microdollars) = exchange.microdollars {
            seat.add_metric("cost", f64::from(microdollars) / 1e6);
        }
    }
}
