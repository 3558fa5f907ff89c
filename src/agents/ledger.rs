//! What a run's models have spent, and stopping them all without wasting an answer.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Error, Result};
use parking_lot::Mutex;
use tokio::sync::{OwnedRwLockReadGuard, RwLock};

use crate::config::{Budget, Settings};
use crate::referee::Exchange;
use crate::replay::words::counted;
use crate::store::{EntryId, ModelUsage, Store, TournamentId};
use crate::terminal::large_number;

/// Dollars for a million tokens of a model whose prices are unknown. They are well above what most
/// models cost, so that a budget still holds.
const ASSUMED_INPUT_PRICE: i64 = 15;
const ASSUMED_OUTPUT_PRICE: i64 = 75;

/// Why the models cannot go on for now. It is nobody's loss, and the run can be resumed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Paused(String);

#[derive(Debug)]
pub(crate) struct Ledger {
    budget: Budget,
    has_unpriced_models: bool,
    accounts: Mutex<Accounts>,
    /// Each request holds it for reading, so a writer waits for those in flight.
    requests: Arc<RwLock<()>>,
}

#[derive(Debug, Default)]
struct Accounts {
    /// `None` in a run that keeps no results.
    store: Option<(Store, TournamentId)>,
    usage: BTreeMap<EntryId, ModelUsage>,
    pause_reason: Option<String>,
    /// The round that the latest request was about.
    latest_round: Option<u32>,
}

/// A request in flight. Keep it until the answer is in the journal.
pub(crate) struct Request {
    _in_flight: OwnedRwLockReadGuard<()>,
}

impl Accounts {
    fn total(&self, of: fn(&ModelUsage) -> i64) -> i64 {
        self.usage.values().map(of).sum()
    }

    fn dollars(&self) -> f64 {
        self.total(|usage| usage.microdollars) as f64 / 1e6
    }
}

impl Ledger {
    pub(crate) fn new(settings: &Settings) -> Self {
        let mut models = settings.bots.iter().filter_map(|bot| bot.model());
        Self {
            budget: settings.launching.budget,
            has_unpriced_models: models.any(|model| model.input_price.is_none()),
            accounts: Mutex::default(),
            requests: Arc::default(),
        }
    }

    /// Counts on from what the tournament's earlier runs have spent.
    pub(crate) async fn open(&self, store: &Store, id: TournamentId) -> Result<()> {
        let usage = store.model_usage(id).await?;
        let mut accounts = self.accounts.lock();
        accounts.usage = usage;
        accounts.store = Some((store.clone(), id));
        if self.has_unpriced_models && self.budget.dollars.is_some() {
            tracing::warn!(
                "the budget counts a model without prices at ${ASSUMED_INPUT_PRICE} for a million \
                 tokens in and ${ASSUMED_OUTPUT_PRICE} out, unless its provider reports the cost. \
                 Give prices as in 'llm:MODEL input_price=1.25 output_price=10'"
            );
        }
        Ok(())
    }

    /// Fails if the budget is spent, or the models have been paused.
    pub(super) async fn begin_request(&self, round: u32) -> Result<Request> {
        let in_flight = self.requests.clone().read_owned().await;
        let Some(reason) = self.refusal() else {
            self.accounts.lock().latest_round = Some(round);
            return Ok(Request { _in_flight: in_flight });
        };
        drop(in_flight);
        Err(self.pause(reason).await)
    }

    fn refusal(&self) -> Option<String> {
        let accounts = self.accounts.lock();
        let dollars = accounts.dollars();
        let tokens = accounts.total(|usage| usage.tokens);
        match self.budget {
            _ if accounts.pause_reason.is_some() => accounts.pause_reason.clone(),
            Budget { dollars: Some(limit), .. } if dollars >= limit => Some(format!(
                "the budget of ${limit} is spent (${dollars:.2}), so raise --budget to go on"
            )),
            Budget { tokens: Some(limit), .. } if tokens as u64 >= limit => Some(format!(
                "the budget of {limit} tokens is spent ({tokens}), so raise --budget-tokens to go on"
            )),
            _ => None,
        }
    }

    /// Lets no more requests begin, and waits for those in flight, which are paid for. The caller
    /// must hold none. The first reason given is the one that is reported.
    pub(super) async fn pause(&self, reason: String) -> Error {
        let reason = self.accounts.lock().pause_reason.get_or_insert(reason).clone();
        let _none_in_flight = self.requests.write().await;
        Paused(reason).into()
    }

    /// Counts an answer. Returns the provider's name for the model when it first answered.
    pub(super) async fn record(&self, entry: EntryId, exchange: &Exchange) -> Result<String> {
        let input = i64::from(exchange.input_tokens);
        let output = i64::from(exchange.output_tokens);
        let assumed_cost = input * ASSUMED_INPUT_PRICE + output * ASSUMED_OUTPUT_PRICE;
        let (usage, store) = {
            let mut accounts = self.accounts.lock();
            let usage = accounts.usage.entry(entry).or_default();
            usage.requests += 1;
            usage.tokens += input + output;
            usage.microdollars += exchange.microdollars.map_or(assumed_cost, i64::from);
            if usage.served_as.is_empty() {
                usage.served_as.clone_from(&exchange.model);
            }
            (usage.clone(), accounts.store.clone())
        };
        if let Some((store, id)) = store {
            store.set_model_usage(id, entry, &usage).await?;
        }
        Ok(usage.served_as)
    }

    /// For the progress line. It is empty until a model has been asked.
    pub(crate) fn summary(&self) -> String {
        let accounts = self.accounts.lock();
        let Some(round) = accounts.latest_round else { return String::new() };
        let requests =
            counted(accounts.total(|usage| usage.requests) as u64, "request", "requests");
        let mut text = format!(
            "round {round}, {requests}, {}",
            large_number(accounts.total(|usage| usage.tokens) as f64)
        );
        text.extend(self.budget.tokens.map(|limit| format!(" of {}", large_number(limit as f64))));
        text += " tokens";
        if !self.has_unpriced_models || self.budget.dollars.is_some() {
            let bound = if self.has_unpriced_models { "at most " } else { "" };
            text += &format!(", {bound}${:.2}", accounts.dollars());
            text.extend(self.budget.dollars.map(|limit| format!(" of ${limit}")));
        }
        text
    }
}
