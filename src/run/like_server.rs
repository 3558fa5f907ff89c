//! Checking a bot on its author's machine as a daemon would check its submission.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::check::{CheckReport, run_cases_under};
use super::single_bot::SingleBot;
use super::{intake, signals};
use crate::files;
use crate::process::Packages;
use crate::process::sandbox::Sandbox;
use crate::spec::{BotSettings, Code, Settings, python};
use crate::usage::OrUsage;

const SEARCH_PATH: &str = "PYTHONPATH";

/// `settings` have the daemon's game, clock and sandbox, and `packages` are its Python's.
pub(crate) async fn check_like_server(
    name: &str,
    code: &Code,
    mut settings: Settings,
    packages: &Packages,
) -> Result<CheckReport> {
    let scratch = files::temporary_folder()?;
    let scratch_path = scratch.path().canonicalize()?;
    let folder = scratch_path.join("bot");
    code.write_to(&folder)?;
    let mut bot = BotSettings::untrusted(name, &folder).or_usage()?;
    if !python::has_requirements(&folder) && !packages.modules.is_empty() {
        let lacking = &Packages::of_this_machine().await.modules - &packages.modules;
        hide_modules(&mut bot, &lacking, code, &scratch_path.join("lacking"), &mut settings)?;
    }
    if let Err(error) = tokio::task::block_in_place(|| Sandbox::for_bots(&settings, None)) {
        tracing::warn!(
            "the server's limits are not tried, since there is no sandbox here; `arbiter submit \
             --try` tries them there. The cause: {error:#}"
        );
        settings.launching.sandbox = None;
    }

    let built = intake::build(&settings, bot).await?;
    if let Some(failure) = built.failure {
        bail!("{name} cannot be built: {failure}");
    }
    let single = SingleBot::of_built(intake::alone(&settings, &built.bot), None, true).await?;
    let checking = run_cases_under(&single, &settings);
    let checked = signals::interruption()?.run_until_cancelled(checking).await;
    single.close().await;
    Ok(CheckReport { bot: name.into(), cases: checked.context("interrupted")?? })
}

/// Makes the bot's imports of these modules fail, as they will on the server. Those that its code
/// does not name stay, since this machine's copy of the library may need them.
fn hide_modules(
    bot: &mut BotSettings,
    modules: &BTreeSet<String>,
    code: &Code,
    folder: &Path,
    settings: &mut Settings,
) -> Result<()> {
    let source = code.source_text();
    let imports = source.lines().filter(|line| line.contains("import "));
    let words = imports.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
    fs::create_dir(folder)?;
    for module in words.filter(|&word| modules.contains(word)) {
        let message =
            format!("the server has no module '{module}'; list its package in requirements.txt");
        fs::write(
            folder.join(format!("{module}.py")),
            format!("raise ModuleNotFoundError({message:?})\n"),
        )?;
    }
    let own = bot.env.get(SEARCH_PATH).map(|path| format!("{path}:")).unwrap_or_default();
    bot.set_env(SEARCH_PATH.into(), format!("{own}{}", folder.display()))?;
    if let Some(policy) = &mut settings.launching.sandbox {
        policy.readable.push(folder.into());
    }
    Ok(())
}
