//! TLS from certificate files, which are renewed while the daemon runs.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{ServerConfig, crypto};
use tokio_rustls::server::TlsStream;

#[derive(Clone)]
pub(in crate::api) struct Tls(Arc<Mutex<Loaded>>);

struct Loaded {
    /// The certificate chain and its key.
    files: [PathBuf; 2],
    modified: [Option<SystemTime>; 2],
    acceptor: TlsAcceptor,
    /// Why newer files could not be used, which is logged once.
    last_error: Option<String>,
}

fn modified(files: &[PathBuf; 2]) -> [Option<SystemTime>; 2] {
    files.each_ref().map(|file| file.metadata().and_then(|metadata| metadata.modified()).ok())
}

fn read([chain, key]: &[PathBuf; 2]) -> Result<TlsAcceptor> {
    let certificates = CertificateDer::pem_file_iter(chain)
        .and_then(Iterator::collect::<Result<Vec<_>, _>>)
        .with_context(|| format!("cannot read certificates from {}", chain.display()))?;
    ensure!(!certificates.is_empty(), "{} has no certificate in PEM form", chain.display());
    let secret = PrivateKeyDer::from_pem_file(key)
        .with_context(|| format!("cannot read a private key from {}", key.display()))?;
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, but is the one provider here"
    )]
    let provider = crypto::ring::default_provider();
    let mut config = ServerConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(certificates, secret)
        .with_context(|| format!("{} does not go with {}", key.display(), chain.display()))?;
    config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    Ok(Arc::new(config).into())
}

impl Tls {
    pub(in crate::api) fn load(chain: &Path, key: &Path) -> Result<Self> {
        let files = [chain.to_owned(), key.to_owned()];
        let modified = modified(&files);
        let acceptor = read(&files)?;
        let loaded = Loaded { files, modified, acceptor, last_error: None };
        Ok(Self(Arc::new(Mutex::new(loaded))))
    }

    pub(super) async fn accept(&self, socket: TcpStream) -> io::Result<TlsStream<TcpStream>> {
        self.acceptor().accept(socket).await
    }

    /// Files that are half renewed, unreadable or wrong leave the old certificate in use, and are
    /// tried again at each connection.
    fn acceptor(&self) -> TlsAcceptor {
        let loaded = &mut *self.0.lock();
        let now = modified(&loaded.files);
        if loaded.modified != now {
            match read(&loaded.files).map_err(|error| format!("{error:#}")) {
                Ok(acceptor) => {
                    loaded.modified = now;
                    loaded.acceptor = acceptor;
                    loaded.last_error = None;
                    tracing::info!("the certificate was renewed");
                }
                Err(error) if loaded.last_error.as_ref() == Some(&error) => {}
                Err(error) => {
                    tracing::warn!(error, "the old certificate stays in use");
                    loaded.last_error = Some(error);
                }
            }
        }
        loaded.acceptor.clone()
    }
}
