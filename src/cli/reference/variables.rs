//! The environment variables that the arbiter reads, and those that it sets for bots.

use std::fs;
use std::path::Path;

use super::in_project;
use crate::spec::Provider;

/// Names, with spaces between them, and what they mean.
type Row = (&'static str, &'static str);

const READ: &[Row] = &[
    ("ARBITER_ADDRESS", "The arbiter that a client dials, as `HOST:PORT` or `https://HOST:PORT`."),
    ("ARBITER_TOKEN", "The token of the bot or team that dials it."),
    ("ARBITER_CA", "A PEM file with a certificate for clients to trust."),
    ("ARBITER_DATA", "The daemon's data folder, as `--data`."),
    ("ARBITER_ADMIN_ADDRESS", "The daemon that `admin` dials, as `--address`."),
    ("ARBITER_ADMIN_TOKEN", "The admin token, in place of the one in the data folder."),
    ("ARBITER_DATABASE", "The URL of a PostgreSQL database for results, as `--database`."),
    ("ARBITER_LOG", "What is logged, in the syntax of `RUST_LOG`. The default is `arbiter=info`."),
    ("BROWSER", "The program that opens pages."),
    ("HOME", "Where `mcp` keeps results, if its working folder is no place for them."),
    ("PGPASSWORD", "The database's password, if its URL has none."),
    ("AWS_ENDPOINT_URL AWS_REGION", "Where an [object store](cluster.md) for replays is."),
    ("AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN", "Its credentials."),
    ("AWS_METADATA_ENDPOINT", "A metadata service to ask for credentials. No other is asked."),
    ("LLM_URL LLM_KEY", "The address and key of a `compatible` [provider](models.md#providers)."),
    (
        "OPENAI_API_KEY ANTHROPIC_API_KEY GEMINI_API_KEY GOOGLE_API_KEY OPENROUTER_API_KEY \
         OLLAMA_API_KEY",
        "The other providers' keys.",
    ),
    ("OPENAI_BASE_URL ANTHROPIC_BASE_URL GOOGLE_GEMINI_BASE_URL", "Other addresses for them."),
    ("PATH", "Where bots' programs are found, also in the sandbox."),
    (
        "RUSTUP_HOME CARGO_HOME PYENV_ROOT UV_PYTHON_INSTALL_DIR NVM_DIR SDKMAN_DIR",
        "Where the sandbox finds toolchains, if they are not in their usual folders.",
    ),
    ("LD_LIBRARY_PATH PYENV_VERSION", "Passed into the sandbox."),
    (
        "http_proxy https_proxy no_proxy HTTP_PROXY HTTPS_PROXY NO_PROXY SSL_CERT_FILE \
         CURL_CA_BUNDLE REQUESTS_CA_BUNDLE PIP_CERT NODE_EXTRA_CA_CERTS CARGO_HTTP_CAINFO \
         GIT_SSL_CAINFO",
        "Passed to a sandboxed build that has the network, unless the value has a password.",
    ),
];

const SET: &[Row] = &[
    (
        "ARBITER_ADDRESS ARBITER_TOKEN",
        "Where the bot [connects](protocol.md#connecting), and as whom.",
    ),
    ("ARBITER_SOCKET", "A [Unix socket](protocol.md#the-socket) that is a quicker way there."),
    ("ARBITER_SANDBOX", "`1` in the sandbox, where no file outlasts the process."),
    ("ARBITER_DECISION_ID", "Under `replay ask`, the `decision_id` in question, for a breakpoint."),
    ("ARBITER_GAME", "`1` for the process of an [outside game](game-protocol.md), and for no bot."),
    ("PYTHONUNBUFFERED", "`1`, so that logs are written at once."),
    ("no_grpc_proxy no_proxy NO_PROXY", "The arbiter's host is added, so that no proxy is used."),
    ("NO_COLOR", "`1` for builds, which get no `FORCE_COLOR`."),
    ("HOME TMPDIR", "In the sandbox, its scratch folder."),
    ("LANG", "In the sandbox, `C.UTF-8`."),
    ("PYTHONUSERBASE", "In the sandbox, where the user's Python packages are, if there are any."),
    (
        "ARBITER_BOT_COMMAND",
        "For the arbiter's own helper in the sandbox. The bot does not get it.",
    ),
];

fn table(heading: &str, rows: &[Row]) -> String {
    let mut text = format!("\n| {heading} | meaning |\n|---|---|\n");
    for (names, meaning) in rows {
        text += &format!("| `{}` | {meaning} |\n", names.replace(' ', "`, `"));
    }
    text
}

pub(super) fn section() -> String {
    format!(
        "\n## Environment variables\n{}\n\
         Bots and builds inherit no variable that starts with `ARBITER_`, `AWS_` or `PG`.\n{}",
        table("the arbiter reads", READ),
        table("it sets for bots", SET)
    )
}

fn is_listed(name: &str) -> bool {
    READ.iter().chain(SET).any(|(names, _)| names.split(' ').any(|listed| listed == name))
}

fn assert_variables_are_listed(path: &Path) {
    if path.is_dir() {
        for entry in fs::read_dir(path).unwrap() {
            assert_variables_are_listed(&entry.unwrap().path());
        }
        return;
    }
    let source = fs::read(path).unwrap();
    let source = String::from_utf8_lossy(&source);
    for word in source.split(|c: char| !c.is_ascii_alphanumeric() && c != '_') {
        let is_variable = word.strip_prefix("ARBITER_").is_some_and(|rest| !rest.is_empty());
        assert!(!is_variable || is_listed(word), "{path:?} names {word}: add it to {}", file!());
    }
}

#[test]
fn every_variable_of_the_arbiters_own_is_listed() {
    assert_variables_are_listed(&in_project("src"));
}

#[test]
fn every_providers_key_is_listed() {
    for name in Provider::all_key_variables() {
        assert!(is_listed(name), "add {name} to {}", file!());
    }
}
