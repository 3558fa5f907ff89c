//! Files under one prefix in an S3-compatible object store.

use std::fmt;
use std::sync::OnceLock;

use anyhow::{Context, Error, Result, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey as Key};
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt, PutPayload, RetryConfig};

use super::retry::Retrier;

pub(super) const SCHEME: &str = "s3://";
const MAX_CONCURRENT_UPLOADS: usize = 16;
/// The most that S3 takes in one request.
const REMOVALS_PER_REQUEST: usize = 1000;

pub(crate) struct Bucket {
    name: String,
    prefix: Path,
    /// Made when it is first needed, since listing games takes no credentials.
    client: OnceLock<AmazonS3>,
    retrier: Retrier,
}

impl fmt::Display for Bucket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("{SCHEME}{}/{}", self.name, self.prefix).trim_end_matches('/'))
    }
}

impl fmt::Debug for Bucket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Bucket {
    pub(super) fn at(url: &str) -> Result<Self> {
        // The URL is not quoted, in case someone has put a key in it.
        let form = "replays go to a folder, or to s3://BUCKET/PREFIX with the credentials in \
                    AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";
        let rest = url.strip_prefix(SCHEME).context(form)?;
        let (name, prefix) = rest.split_once('/').unwrap_or((rest, ""));
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._".contains(c);
        ensure!(name.starts_with(char::is_alphanumeric) && name.chars().all(is_plain), form);
        Ok(Self {
            name: name.into(),
            prefix: Path::parse(prefix)?,
            client: OnceLock::new(),
            retrier: Retrier::new(format!("{SCHEME}{name}")),
        })
    }

    fn client(&self) -> Result<&AmazonS3> {
        if let Some(client) = self.client.get() {
            return Ok(client);
        }
        let builder = AmazonS3Builder::from_env();
        check_credentials(&builder)?;
        let endpoint = [Key::S3Endpoint, Key::Endpoint].map(|key| builder.get_config_value(&key));
        let is_plain = endpoint.iter().flatten().next().is_some_and(|url| url.starts_with("http:"));
        crate::tls::install_provider();
        let client = builder
            .with_bucket_name(&self.name)
            .with_allow_http(is_plain)
            .with_retry(RetryConfig { max_retries: 2, ..RetryConfig::default() })
            .build()?;
        Ok(self.client.get_or_init(|| client))
    }

    fn path(&self, name: &str) -> Path {
        self.prefix.clone().join(name)
    }

    /// `None` if there is no such file.
    pub(super) async fn get(&self, name: &str, max_bytes: u64) -> Result<Option<Vec<u8>>> {
        let object = match self.client()?.get(&self.path(name)).await {
            Err(object_store::Error::NotFound { .. }) => return Ok(None),
            other => other?,
        };
        ensure!(object.meta.size <= max_bytes, "it has over {max_bytes} bytes");
        Ok(Some(object.bytes().await?.into()))
    }

    /// Waits through an outage, but not through a refusal.
    pub(super) async fn has(&self, name: &str) -> Result<bool> {
        let is_outage = |error: &Error| {
            matches!(error.downcast_ref(), Some(object_store::Error::Generic { .. }))
        };
        self.client()?;
        Ok(self.retrier.retry(is_outage, || self.get(name, u64::MAX)).await?.is_some())
    }

    /// Fails at once if the store does not take it.
    pub(super) async fn put(&self, name: &str, contents: &[u8]) -> Result<()> {
        self.client()?.put(&self.path(name), PutPayload::from(contents.to_vec())).await?;
        Ok(())
    }

    /// Waits through any failure, as a store that is starting may deny its own buckets.
    pub(super) async fn put_all(&self, files: &[(String, &[u8])]) -> Result<()> {
        self.client()?;
        let put =
            |at: usize| self.retrier.retry(|_| true, move || self.put(&files[at].0, files[at].1));
        stream::iter(0..files.len())
            .map(put)
            .buffer_unordered(MAX_CONCURRENT_UPLOADS)
            .try_collect()
            .await
    }

    pub(super) async fn remove_all(&self, names: &[String]) -> Result<()> {
        for names in names.chunks(REMOVALS_PER_REQUEST) {
            let client = self.client()?;
            let remove = || async {
                let paths: Vec<_> = names.iter().map(|name| Ok(self.path(name))).collect();
                client.delete_stream(stream::iter(paths).boxed()).try_collect::<Vec<_>>().await?;
                Ok(())
            };
            self.retrier.retry(|_| true, remove).await?;
        }
        Ok(())
    }
}

/// Given none, the library would ask whatever answers at the instance-metadata address.
pub(super) fn check_credentials(builder: &AmazonS3Builder) -> Result<()> {
    let sources: [&[Key]; 5] = [
        &[Key::AccessKeyId, Key::SecretAccessKey],
        &[Key::WebIdentityTokenFile, Key::RoleArn],
        &[Key::ContainerCredentialsRelativeUri],
        &[Key::ContainerCredentialsFullUri, Key::ContainerAuthorizationTokenFile],
        &[Key::MetadataEndpoint],
    ];
    let is_set = |key| builder.get_config_value(key).is_some_and(|value| !value.is_empty());
    ensure!(
        sources.iter().any(|keys| keys.iter().all(is_set)),
        "there are no credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, \
         or AWS_METADATA_ENDPOINT to use a cloud machine's own role"
    );
    Ok(())
}
