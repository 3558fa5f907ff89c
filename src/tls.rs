//! The cryptography that libraries' HTTPS clients use.

/// Call it before building such a client.
pub(crate) fn install_provider() {
    // It fails only if it has been done before.
    #[allow(deprecated, reason = "ring is the provider throughout")]
    let _ = rustls::crypto::ring::default_provider().install_default();
}
