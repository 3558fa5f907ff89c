//! One request to a model's provider, and whose fault it is if that fails.

use std::time::{Duration, Instant};

use anyhow::Result;
use arbiter_referee::Exchange;
use genai::adapter::AdapterKind;
use genai::chat::{
    CacheControl, ChatMessage, ChatOptions, ChatRequest, ChatResponse, JsonSpec, ReasoningEffort,
};
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget, webc};
use serde_json::Value;

use super::usage::Usage;
use crate::spec::{ModelSettings, Provider};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// The most that is kept of an answer, and of its reasoning.
pub(crate) const MAX_TEXT_BYTES: usize = 1 << 20;
const MAX_ERROR_CHARS: usize = 600;
const MAX_NAME_CHARS: usize = 200;
/// The reasons for an answer's end that mean that the provider broke it off.
const BROKEN_OFF: [&str; 5] =
    ["error", "insufficient_system_resource", "network_error", "abort", "aborted"];
/// Google's models that cannot think, and refuse any setting for it.
const GEMINI_WITHOUT_THINKING: [&str; 4] = ["gemini-1", "gemini-2.0", "gemma-2", "gemma-3"];

/// Where each provider's format has these parts of a response.
const ANSWER: [&str; 4] = ["/choices/0", "/content", "/candidates/0", "/promptFeedback"];
const MODEL_NAME: [&str; 2] = ["/model", "/modelVersion"];
const FINISH_REASON: [&str; 3] =
    ["/choices/0/finish_reason", "/stop_reason", "/candidates/0/finishReason"];
const ERROR_MESSAGE: [&str; 5] =
    ["/error/message", "/choices/0/error/message", "/0/error/message", "/error", "/message"];

/// The provider gave no answer. The model is not to blame.
pub(super) struct Failure {
    pub kind: FailureKind,
    /// In the provider's own words, where it had any.
    pub message: String,
    pub bill: Bill,
}

/// What a request that failed may have cost.
pub(super) enum Bill {
    NotSent,
    /// The provider turned it away.
    Free,
    Reported(Usage),
    /// The provider may have answered it, for all that we know.
    Unknown,
    /// The provider was still at it, and may go on to the limit of tokens.
    TimedOut,
}

pub(super) enum FailureKind {
    /// A wrong key, an empty account or a refused request, which another try would not mend.
    Lasting,
    /// Nothing listens at the address.
    Unreachable,
    /// With how long the provider asks to be left alone.
    Passing(Option<Duration>),
}

pub(super) struct ProviderClient {
    client: genai::Client,
    target: ServiceTarget,
    settings: ModelSettings,
}

impl ProviderClient {
    pub(super) fn new(settings: &ModelSettings) -> Result<Self> {
        let access = &settings.access.0;
        let url = settings.base_url()?;
        crate::tls::install_provider();
        // A redirect would carry the key to another host.
        let mut http = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(access.timeout);
        if access.is_on_this_machine() {
            http = http.no_proxy();
        }
        let adapter = match settings.provider {
            Provider::Anthropic => AdapterKind::Anthropic,
            Provider::Gemini => AdapterKind::Gemini,
            _ => AdapterKind::OpenAI,
        };
        Ok(Self {
            client: genai::Client::builder().with_reqwest(http.build()?).build()?,
            target: ServiceTarget {
                endpoint: Endpoint::from_owned(url),
                auth: AuthData::from_single(access.key.as_deref().unwrap_or("none")),
                model: ModelIden::new(adapter, settings.model.clone()),
            },
            settings: settings.clone(),
        })
    }

    /// The exchange has no counts yet, and the usage only those that the provider gave.
    pub(super) async fn ask(
        &self,
        instructions: &str,
        question: &str,
        schema: &Value,
    ) -> Result<(Exchange, Usage), Failure> {
        let system = ChatMessage::system(instructions).with_options(CacheControl::Ephemeral);
        let request = ChatRequest::new(vec![system, ChatMessage::user(question)]);
        let started = Instant::now();
        let options = self.options(schema);
        let (body, response) =
            match self.client.exec_chat(self.target.clone(), request, Some(&options)).await {
                Ok(mut response) => {
                    (response.captured_raw_body.take().unwrap_or_default(), Some(response))
                }
                // As for a tool call with broken arguments, which is the model's doing.
                Err(genai::Error::ChatResponseGeneration { response_body, .. }) => {
                    (*response_body, None)
                }
                Err(error) => return Err(self.failure(&error)),
            };
        let usage = Usage::read(&body);
        if let Some(mut failure) = self.failure_in_success(&body) {
            if !usage.is_empty() {
                failure.bill = Bill::Reported(usage);
            }
            return Err(failure);
        }
        let mut exchange = self.read(&body, response);
        exchange.request = question.into();
        exchange.millis = started.elapsed().as_millis().try_into().unwrap_or(u32::MAX);
        Ok((exchange, usage))
    }

    /// Some providers send a failure as a success, with its real status inside or with none.
    fn failure_in_success(&self, body: &Value) -> Option<Failure> {
        let has_error = first_of(body, &["/error", "/choices/0/error"]).is_some();
        if has_error || first_of(body, &ANSWER).is_none() {
            let status = first_of(body, &["/error/code"]).and_then(Value::as_u64).unwrap_or(502);
            return Some(self.refusal(status as u16, &body.to_string(), None));
        }
        let reason = first_of(body, &FINISH_REASON)?.as_str()?.to_ascii_lowercase();
        BROKEN_OFF.contains(&reason.as_str()).then(|| Failure {
            kind: FailureKind::Passing(None),
            message: format!("an answer that it broke off ({reason})"),
            bill: Bill::Unknown,
        })
    }

    fn options(&self, schema: &Value) -> ChatOptions {
        let settings = &self.settings;
        let mut options = ChatOptions::default()
            .with_max_tokens(settings.max_tokens)
            .with_capture_raw_body(true)
            // Gemini refuses this for a model that cannot think.
            .with_capture_reasoning_content(!settings.has_reasoning_off())
            .with_normalize_reasoning_content(true);
        options.temperature = settings.temperature;
        options.reasoning_effort =
            settings.reasoning.as_deref().and_then(ReasoningEffort::from_keyword);
        if self.target.model.adapter_kind == AdapterKind::OpenAI {
            // This sends nothing. Without it, the end of a name such as `mistral-medium` would be
            // taken for an effort.
            options.reasoning_effort.get_or_insert(ReasoningEffort::Budget(0));
        }
        let can_think = !GEMINI_WITHOUT_THINKING.iter().any(|name| settings.model.contains(name));
        if settings.provider == Provider::Gemini && settings.has_reasoning_off() && can_think {
            // For `none` the library sends nothing, and then Gemini thinks.
            options.reasoning_effort = Some(ReasoningEffort::Budget(0));
        }
        if settings.schema {
            options = options.with_response_format(JsonSpec::new("plan", schema.clone()));
        }
        options
    }

    /// `response` is `None` if the library could make nothing of the body.
    fn read(&self, body: &Value, response: Option<ChatResponse>) -> Exchange {
        let mut exchange = Exchange::default();
        let name = first_of(body, &MODEL_NAME).and_then(Value::as_str).unwrap_or_default();
        exchange.model =
            self.redacted(name).chars().filter(|c| !c.is_control()).take(MAX_NAME_CHARS).collect();
        let Some(response) = response else {
            let unread = first_of(body, &ANSWER).map(Value::to_string).unwrap_or_default();
            exchange.answer = self.redacted(&format!("Unreadable: {unread}"));
            return exchange;
        };
        exchange.cut_off =
            response.stop_reason.as_ref().is_some_and(|reason| reason.is_max_tokens());
        exchange.reasoning =
            self.redacted(response.reasoning_content.as_deref().unwrap_or_default());
        exchange.answer = self.redacted(&match response.content.tool_calls().first() {
            Some(call) => call.fn_arguments.to_string(),
            None => response.content.texts().concat(),
        });
        exchange
    }

    fn failure(&self, error: &genai::Error) -> Failure {
        let genai::Error::WebModelCall { webc_error, .. } = error else {
            return Failure {
                kind: FailureKind::Lasting,
                message: self.excerpt(&error.to_string()),
                bill: Bill::Unknown,
            };
        };
        let bill = match webc_error {
            webc::Error::Reqwest(error) if error.is_connect() => Bill::NotSent,
            webc::Error::Reqwest(error) if error.is_timeout() => Bill::TimedOut,
            _ => Bill::Unknown,
        };
        let (kind, message) = match webc_error {
            webc::Error::ResponseFailedStatus { status, body, headers } => {
                let seconds =
                    headers.get("retry-after").and_then(|value| value.to_str().ok()?.parse().ok());
                let wait = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
                return self.refusal(status.as_u16(), body, wait);
            }
            webc::Error::Reqwest(error) if error.is_timeout() => {
                (FailureKind::Passing(None), "no answer in time (its setting `timeout`)".into())
            }
            webc::Error::Reqwest(error) => {
                let causes =
                    std::iter::successors(std::error::Error::source(error), |cause| cause.source());
                let cause = causes.last().map(ToString::to_string).unwrap_or_default();
                let server =
                    error.url().map(|url| url.origin().ascii_serialization()).unwrap_or_default();
                let kind = if error.is_connect() {
                    FailureKind::Unreachable
                } else {
                    FailureKind::Passing(None)
                };
                (kind, format!("no answer from {server}: {cause}"))
            }
            other => (FailureKind::Passing(None), other.to_string()),
        };
        Failure { kind, message: self.excerpt(&message), bill }
    }

    fn refusal(&self, status: u16, body: &str, wait: Option<Duration>) -> Failure {
        // OpenAI reports an empty account as too many requests.
        let is_passing =
            matches!(status, 408 | 409 | 425 | 429 | 500..) && !body.contains("insufficient_quota");
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let words = ERROR_MESSAGE.iter().find_map(|pointer| json.pointer(pointer)?.as_str());
        let usage = Usage::read(&json);
        Failure {
            kind: if is_passing { FailureKind::Passing(wait) } else { FailureKind::Lasting },
            message: format!("HTTP {status}: {}", self.excerpt(words.unwrap_or(body))),
            bill: match status {
                _ if !usage.is_empty() => Bill::Reported(usage),
                // With these a gateway says that it lost the answer, or gave up waiting for it.
                502 => Bill::Unknown,
                408 | 504 | 524 => Bill::TimedOut,
                _ => Bill::Free,
            },
        }
    }

    /// Providers quote a wrong key back.
    fn redacted(&self, text: &str) -> String {
        // A key as short as a word is a local server's placeholder, and may be in a good answer.
        let key = self.settings.access.0.key.as_deref().filter(|key| key.len() >= 8);
        let mut text = key.map_or_else(|| text.to_owned(), |key| text.replace(key, "[key]"));
        text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
        text
    }

    fn excerpt(&self, text: &str) -> String {
        let text = self.redacted(text);
        text.split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .chars()
            .take(MAX_ERROR_CHARS)
            .collect()
    }
}

fn first_of<'a>(body: &'a Value, pointers: &[&str]) -> Option<&'a Value> {
    pointers.iter().find_map(|pointer| body.pointer(pointer).filter(|value| !value.is_null()))
}
