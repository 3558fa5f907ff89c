//! Asking a language model until its provider answers, and counting what that costs.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use arbiter_referee::Exchange;
use parking_lot::Mutex;
use serde_json::Value;

use super::context::{ContextWatch, has_cut_answer};
use super::ledger::{Ledger, Request, charge};
use super::provider::{Bill, Failure, FailureKind, ProviderClient};
use super::usage::{Usage, estimated_tokens};
use crate::spec::ModelSettings;
use crate::store::Spent;

const FIRST_RETRY_DELAY: Duration = Duration::from_millis(500);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(30);
/// An address that has never answered is more likely wrong than down.
const RETRY_FIRST_CONTACT_FOR: Duration = Duration::from_secs(3);
/// Some models write an empty thought, or a few words, even when their reasoning is off.
const STRAY_REASONING_TOKENS: u32 = 64;

/// One entry's model, which all its games share.
pub(crate) struct Model {
    name: String,
    pub settings: ModelSettings,
    client: ProviderClient,
    ledger: Arc<Ledger>,
    context: Mutex<ContextWatch>,
    /// In tokens, of its answers in this run.
    longest_answer: AtomicU32,
    has_answered: AtomicBool,
    /// Whether the user has been told that its provider is failing.
    is_failing: AtomicBool,
}

impl Model {
    pub(crate) fn new(name: &str, settings: &ModelSettings, ledger: Arc<Ledger>) -> Result<Self> {
        Ok(Self {
            name: name.into(),
            settings: settings.clone(),
            client: ProviderClient::new(settings)?,
            ledger,
            context: Mutex::default(),
            longest_answer: AtomicU32::new(0),
            has_answered: AtomicBool::new(false),
            is_failing: AtomicBool::new(false),
        })
    }

    /// Tries until the provider answers. A lasting failure pauses every model.
    pub(crate) async fn request(
        &self,
        round: u32,
        instructions: &str,
        question: &str,
        schema: &Value,
    ) -> Result<(Exchange, Request)> {
        let prompt = format!("{instructions}\n{question}");
        let schema_bytes = if self.settings.schema { schema.to_string().len() } else { 0 };
        let bytes_sent = prompt.len() + schema_bytes;
        let mut first_failure = None;
        let mut backoff = FIRST_RETRY_DELAY;
        loop {
            let estimate = self.estimate(bytes_sent, self.longest_likely_answer());
            let mut request = self.ledger.begin_request(&self.name, round, estimate).await?;
            let failure = match self.client.ask(instructions, question, schema).await {
                Ok((exchange, usage)) => {
                    return self.accept(&prompt, exchange, usage, request).await;
                }
                Err(failure) => failure,
            };
            let cost = match failure.bill {
                Bill::NotSent => Spent::default(),
                Bill::Free => Spent { requests: 1, ..Spent::default() },
                Bill::Reported(usage) => charge(&usage, &self.settings),
                Bill::Unknown => estimate,
                Bill::TimedOut => self.estimate(bytes_sent, self.settings.max_tokens),
            };
            request.settle(cost).await?;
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

    fn longest_likely_answer(&self) -> u32 {
        match self.longest_answer.load(Ordering::Relaxed) {
            0 => self.settings.max_tokens,
            tokens => tokens,
        }
    }

    fn estimate(&self, bytes_sent: usize, output: u32) -> Spent {
        let usage = Usage { input: estimated_tokens(bytes_sent), output, ..Usage::default() };
        charge(&usage, &self.settings)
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

    /// Counts an answer. It pauses every model if it is not the one that the record would claim.
    async fn accept(
        &self,
        prompt: &str,
        mut exchange: Exchange,
        reported: Usage,
        mut request: Request,
    ) -> Result<(Exchange, Request)> {
        let usage =
            reported.or_estimate(prompt.len(), exchange.reasoning.len() + exchange.answer.len());
        exchange.input_tokens = usage.input;
        exchange.cached_tokens = usage.cache_reads;
        exchange.output_tokens = usage.output;
        exchange.microdollars = usage.microdollars(&self.settings).map(|cost| cost as u32);
        self.has_answered.store(true, Ordering::Relaxed);
        self.is_failing.store(false, Ordering::Relaxed);
        self.longest_answer.fetch_max(usage.output, Ordering::Relaxed);
        let first_served_as = self.ledger.note_answer(&self.name, &exchange.model, &usage);
        request.settle(charge(&usage, &self.settings)).await?;

        let objection = self
            .other_model(&first_served_as, &exchange)
            .or_else(|| self.unwanted_reasoning(&exchange, &reported))
            .or_else(|| self.small_context(prompt, &exchange, &reported));
        let Some(reason) = objection else { return Ok((exchange, request)) };
        drop(request);
        Err(self.ledger.pause(reason).await)
    }

    fn other_model(&self, first_served_as: &str, exchange: &Exchange) -> Option<String> {
        (!exchange.model.is_empty() && exchange.model != first_served_as).then(|| {
            format!(
                "{} began as {first_served_as:?}, but its provider now serves {:?}, and one rating \
                 cannot stand for both (use another --out)",
                self.name, exchange.model
            )
        })
    }

    fn unwanted_reasoning(&self, exchange: &Exchange, reported: &Usage) -> Option<String> {
        let tokens = reported.reasoning.max(estimated_tokens(exchange.reasoning.len()));
        (self.settings.has_reasoning_off() && tokens > STRAY_REASONING_TOKENS).then(|| {
            format!(
                "{} has reasoning=none, but it reasoned for about {tokens} tokens. Turn that off at \
                 its server, or leave the setting out and use another --out",
                self.name
            )
        })
    }

    /// Hosted providers refuse what does not fit.
    fn small_context(&self, prompt: &str, exchange: &Exchange, reported: &Usage) -> Option<String> {
        if !self.settings.provider.is_own_server() {
            return None;
        }
        let max_tokens = self.settings.max_tokens;
        let what = if self.context.lock().has_cut_prompt(prompt, reported.input) {
            format!("cut its prompt down to {} tokens", reported.input)
        } else if exchange.cut_off && has_cut_answer(reported, max_tokens) {
            format!("cut its answer off after {} tokens", reported.output)
        } else {
            return None;
        };
        let needed = estimated_tokens(prompt.len()).saturating_add(max_tokens);
        Some(format!(
            "the server of {} {what}, since its context is too small. Give it one of {} tokens or \
             more; Ollama takes that from OLLAMA_CONTEXT_LENGTH",
            self.name,
            needed.next_multiple_of(1024)
        ))
    }
}
