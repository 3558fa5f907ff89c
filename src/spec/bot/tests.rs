use std::fs;

use super::*;

fn resolve(texts: &[&str], base: &Path) -> Result<Vec<BotSettings>> {
    name_all(
        texts
            .iter()
            .map(|text| BotSpec::new(*text, base).resolve(Trust::default()))
            .collect::<Result<_>>()?,
    )
}

fn names(texts: &[&str]) -> Vec<String> {
    resolve(texts, Path::new("/")).unwrap().into_iter().map(|bot| bot.name).collect()
}

#[test]
fn a_name_stands_before_the_first_equals_sign_unless_it_looks_like_a_command() {
    let texts = [
        "a=house:raider",
        "./run --depth=3",
        "/opt/x=1/run",
        "python3 -u my.py k=v",
        "b=env K=V c",
    ];
    assert_eq!(names(&texts), ["a", "run", "run-2", "my", "b"]);
}

#[test]
fn unnamed_bots_get_distinct_names_and_explicit_ones_must_be() {
    assert_eq!(
        names(&["house:raider", "raider-2=remote", "bin/arbiter bot raider"]),
        ["raider", "raider-2", "raider-3"]
    );
    let error = resolve(&["a=remote", "a=house:turtle"], Path::new("/")).unwrap_err();
    assert_eq!(error.to_string(), "two bots are named \"a\"");
}

#[test]
fn bad_bots_get_one_sentence() {
    let cases = [
        ("house:nobody", "no house bot"),
        ("", "empty"),
        ("stdio:", "empty"),
        ("run 'x", "quote"),
        ("=remote", "name"),
    ];
    for (text, expected) in cases {
        let error = format!("{:#}", resolve(&[text], Path::new("/")).unwrap_err());
        assert!(error.contains(expected) && !error.contains('\n'), "{error}");
    }
}

#[test]
fn a_folder_whose_code_changes_is_another_version() {
    let base = tempfile::tempdir().unwrap();
    let folder = base.path().join("my bot");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("bot.toml"), "run = 'stdio:sh main.sh'").unwrap();
    fs::write(folder.join("main.sh"), "one").unwrap();
    let prepared = |text| {
        let mut bot = resolve(&[text], base.path()).unwrap().remove(0);
        bot.prepare(None, &mut String::new()).unwrap();
        bot
    };

    let (first, with_arguments) = (prepared("my bot"), prepared("'my bot' --fast"));
    assert_eq!((first.name.as_str(), first.changed_file(false).unwrap()), ("my bot", None));
    assert_eq!(with_arguments.command(Path::new("")).unwrap().words, ["sh", "main.sh", "--fast"]);

    fs::write(folder.join("main.sh"), "two").unwrap();
    assert!(first.changed_file(false).unwrap().unwrap().ends_with("main.sh"));
    assert_ne!(prepared("my bot").id(), first.id());
}
