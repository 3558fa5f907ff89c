//! Marking an error as the user's to correct, which gives exit status 2.

use anyhow::Result;

/// Wrong usage or input, as opposed to work that could not be done.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
pub(crate) struct UsageError(anyhow::Error);

pub(crate) fn usage(message: impl Into<String>) -> anyhow::Error {
    UsageError(anyhow::Error::msg(message.into())).into()
}

pub(crate) trait OrUsage<T> {
    fn or_usage(self) -> Result<T>;
}

impl<T, E: Into<anyhow::Error>> OrUsage<T> for Result<T, E> {
    fn or_usage(self) -> Result<T> {
        self.map_err(|error| UsageError(error.into()).into())
    }
}
