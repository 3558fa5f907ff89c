//! TLS from certificate files, which are renewed while the daemon runs.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{ServerConfig, crypto};
use tokio_rustls::server::TlsStream;

use crate::server::daemon::lock;

#[derive(Clone)]
pub(crate) struct Tls(Arc<Mutex<Loaded>>);

struct Loaded {
    /// The certificate chain and its key.
    files: [PathBuf; 2],
    modified: [Option<SystemTime>; 2],
    acceptor: TlsAcceptor,
}

fn modified(files: &[PathBuf; 2]) -> [Option<SystemTime>; 2] {
    files.each_ref().map(|file| file.metadata().and_then(|about| about.modified()).ok())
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
    pub(crate) fn load(chain: &Path, key: &Path) -> Result<Self> {
        let files = [chain.to_owned(), key.to_owned()];
        let loaded = Loaded { modified: modified(&files), acceptor: read(&files)?, files };
        Ok(Self(Arc::new(Mutex::new(loaded))))
    }

    pub(super) async fn accept(&self, socket: TcpStream) -> io::Result<TlsStream<TcpStream>> {
        self.acceptor().accept(socket).await
    }

    /// Files that are half renewed, or wrong, leave the old certificate in use.
    fn acceptor(&self) -> TlsAcceptor {
        let loaded = &mut *lock(&self.0);
        let now = modified(&loaded.files);
        if std::mem::replace(&mut loaded.modified, now) != now {
            match read(&loaded.files) {
                Ok(acceptor) => {
                    loaded.acceptor = acceptor;
                    tracing::info!("the certificate was renewed");
                }
                Err(error) => {
                    tracing::warn!(
                        error = format!("{error:#}"),
                        "the old certificate stays in use"
                    );
                }
            }
        }
        loaded.acceptor.clone()
    }
}
