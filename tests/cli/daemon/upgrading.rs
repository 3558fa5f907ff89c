//! The arbiter's program is removed and installed again under a running daemon.

mod sandbox {
    use std::process::Command;

    use crate::daemon::{Daemon, SHORT_LADDER_GAMES};
    use crate::support::{Background, wait_until};

    #[test]
    #[ignore = "needs bubblewrap"]
    fn games_wait_and_the_alert_is_raised_and_no_team_loses() {
        let mut daemon = Daemon::new();
        let program = daemon.scratch.install_arbiter();
        let words = format!("serve --listen 127.0.0.1:0 --sandbox --seats 2 {SHORT_LADDER_GAMES}");
        let mut serve = Command::new(&program);
        let process =
            Background::start(serve.args(words.split(' ')).current_dir(daemon.scratch.path("")));
        daemon.address = process.line("Listening on").split_once("://").unwrap().1.into();
        daemon.process = Some(process);
        let token = daemon.add("alice");
        daemon.scratch.write("mine/bot.toml", format!("run = '{} bot raider'", program.display()));
        daemon.start_with_token(&daemon.address, &token, "submit mine").finish().ok();
        daemon.await_games("ladder", 1);

        std::fs::remove_file(&program).unwrap();
        wait_until("the alert is raised", || daemon.metric("arbiter_failures_total") > Some(0));
        let played = daemon.played("ladder");
        daemon.scratch.install_arbiter();
        daemon.await_games("ladder", played + 2);
        assert_eq!(daemon.faults("ladder"), [""; 0]);
    }
}
