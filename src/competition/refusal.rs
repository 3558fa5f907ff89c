//! Why a request was turned down.

/// Returns a [`Refusal`] of this kind, with a message as for `format!`.
macro_rules! refuse {
    ($kind:ident, $($message:tt)+) => {
        return Err(super::RefusalKind::$kind.because(format!($($message)+)))
    };
}

#[derive(Debug)]
pub(crate) struct Refusal {
    pub kind: RefusalKind,
    /// Fit for the caller to read.
    pub message: String,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum RefusalKind {
    Invalid,
    Unauthenticated,
    Forbidden,
    NotFound,
    /// The name is in use.
    Taken,
    /// The competition is not in a state for it.
    Conflict,
    TooLarge,
    OverQuota,
    /// The same request may work in a moment.
    Unavailable,
    /// The arbiter's own failure.
    Internal,
}

impl RefusalKind {
    pub(crate) fn because(self, message: impl Into<String>) -> Refusal {
        Refusal { kind: self, message: message.into() }
    }
}

impl Refusal {
    /// For an error that is the caller's mistake.
    pub(crate) fn invalid(error: impl Into<anyhow::Error>) -> Self {
        RefusalKind::Invalid.because(format!("{:#}", error.into()))
    }
}

/// Any other error is the arbiter's own. Its cause may name paths, so it goes to the log alone.
impl<E: Into<anyhow::Error>> From<E> for Refusal {
    fn from(error: E) -> Self {
        tracing::error!(error = format!("{:#}", error.into()), "a request failed");
        RefusalKind::Internal.because("the arbiter failed; its log says why")
    }
}
