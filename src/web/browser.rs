//! Opening a page in the user's browser.

use std::process::Stdio;

/// Uses `$BROWSER`, or else the desktop's choice. Failing is no error: the URL has been printed.
pub(crate) fn open_browser(url: &str) {
    let usual = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };
    let program = std::env::var_os("BROWSER").unwrap_or_else(|| usual.into());
    let mut command = tokio::process::Command::new(&program);
    // In a group of its own, so that Ctrl-C does not close the browser.
    command.arg(url).process_group(0);
    if let Err(error) =
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
    {
        tracing::info!("open the address in a browser yourself ({}: {error})", program.display());
    }
}
