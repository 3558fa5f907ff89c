//! The ways in which people set PostgreSQL up.

use std::os::unix::fs::PermissionsExt;

use super::servers::{PASSWORD, free_ports};
use super::*;

const PLAY: &str = "tournament --bot house:raider --bot house:turtle --games 20 --replays none";

fn play(cluster: &Cluster, database: &str) -> Ran {
    Background::start(cluster.command(PLAY).env("ARBITER_DATABASE", database)).finish()
}

/// `HOST:PORT`, and the database's name.
fn address_and_name(cluster: &Cluster) -> (&str, &str) {
    cluster.database.rsplit_once('@').unwrap().1.split_once('/').unwrap()
}

#[test]
#[ignore = "needs servers: run `.ci/run servers`"]
fn a_role_that_is_not_the_owner_is_told_which_grant_it_lacks() {
    let cluster = Cluster::new();
    let (address, name) = address_and_name(&cluster);
    cluster.query(&format!(
        "CREATE ROLE {name} LOGIN PASSWORD 'pw'; GRANT ALL ON DATABASE {name} TO {name}"
    ));
    let database = format!("postgres://{name}:pw@{address}/{name}");
    play(&cluster, &database).fails(1, "`GRANT ALL ON SCHEMA public TO ROLE`");
    cluster.query(&format!("GRANT ALL ON SCHEMA public TO {name}"));
    play(&cluster, &database).ok();
}

/// PgBouncer before the cluster's database, and the URL of its Unix socket.
fn start_pgbouncer(cluster: &Cluster, settings: &str) -> (Background, String) {
    let (address, name) = address_and_name(cluster);
    let (host, port) = address.split_once(':').unwrap();
    let folder = cluster.scratch.path("");
    std::fs::set_permissions(&folder, PermissionsExt::from_mode(0o777)).unwrap();
    let folder = folder.display();
    let own_port = free_ports();
    let file = format!(
        "[databases]\n{name} = host={host} port={port} user=arbiter password={PASSWORD}\n\
         [pgbouncer]\nlisten_port = {own_port}\nunix_socket_dir = {folder}\nauth_type = any\n{settings}\n"
    );
    cluster.scratch.write("pgbouncer.ini", file);
    let mut command = Command::new("/usr/sbin/pgbouncer");
    if rustix::process::geteuid().is_root() {
        command.args(["--user", "postgres"]);
    }
    let pooler = Background::start(command.arg(cluster.scratch.path("pgbouncer.ini")));
    pooler.line("process up");
    (pooler, format!("postgres://arbiter@/{name}?host={folder}&port={own_port}"))
}

#[test]
#[ignore = "needs servers: run `.ci/run servers`"]
fn pgbouncer_works_over_a_socket_with_the_settings_that_the_error_names() {
    const IGNORE: &str = "ignore_startup_parameters = extra_float_digits";
    let cluster = Cluster::new();
    for settings in [String::new(), format!("{IGNORE}\npool_mode = transaction")] {
        let (_pooler, database) = start_pgbouncer(&cluster, &settings);
        play(&cluster, &database).fails(1, "`pool_mode = session` and `ignore_startup_parameters");
    }
    let (_pooler, database) = start_pgbouncer(&cluster, &format!("{IGNORE}\npool_mode = session"));
    play(&cluster, &database).ok();
}
