//! Which of the seats' messages others get to read.

use crate::game::Messages;

#[derive(clap::Args)]
pub(super) struct PrivateTalkFlag {
    /// Make public the messages that one seat sent to another, once their game is over
    #[arg(long)]
    private_talk: bool,
}

/// For what is written to files.
#[derive(clap::Args)]
pub(super) struct TalkFlags {
    #[command(flatten)]
    private_talk: PrivateTalkFlag,
    /// Leave out everything that the seats said. Their truces stay
    #[arg(long, conflicts_with = "private_talk")]
    no_talk: bool,
}

impl PrivateTalkFlag {
    pub(super) fn messages(&self) -> Messages {
        if self.private_talk { Messages::All } else { Messages::Heard }
    }
}

impl TalkFlags {
    pub(super) fn messages(&self) -> Messages {
        if self.no_talk { Messages::None } else { self.private_talk.messages() }
    }
}
