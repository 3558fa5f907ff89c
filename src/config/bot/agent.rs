//! The caller of `arbiter mcp`, as its seat reaches it.

use crate::client::{GameEnd, GameStart};

#[tonic::async_trait]
pub(crate) trait Agent: Send + Sync {
    fn start(&self, start: &GameStart);

    /// Its plan as JSON, or `None` if it resigns.
    async fn ask(&self, question: String) -> Option<String>;

    fn end(&self, end: &GameEnd);
}
