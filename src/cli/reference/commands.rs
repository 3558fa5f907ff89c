//! `docs/commands.md`, from the help.

use clap::{Arg, Command};

use super::assert_current;
use crate::cli::help;

const INTRODUCTION: &str = "\
# Commands

This page is generated from `--help`. Results go to standard output, and progress and warnings to standard
error. The exit status is 0 when the work is done, 1 if a check failed or the work could not be done, and 2
for wrong usage or input.
";

/// The flags that several commands have under one of these headings are listed once.
const SHARED_HEADINGS: [&str; 6] =
    ["Rules", "Running bots", "Sandbox", "Results", "Language models", "Many machines"];

#[derive(Default)]
struct Page {
    commands: String,
    /// By heading: the rows that have been seen under it.
    shared: [Vec<String>; SHARED_HEADINGS.len()],
}

impl Page {
    fn add(&mut self, command: &Command, path: &str) {
        let path = format!("{path} {}", command.get_name());
        let about = command.get_about().cloned().unwrap_or_default();
        self.commands += &format!("\n### {path}\n\n{about}.\n");
        let mut own = Vec::new();
        let mut shared_flags = Vec::new();
        for arg in command.get_arguments().filter(|arg| !arg.is_hide_set()) {
            let row = format!("| `{}` | {} |\n", name_of(arg), describe(arg));
            let heading = SHARED_HEADINGS.iter().position(|it| Some(*it) == arg.get_help_heading());
            let Some(rows) = heading.map(|index| &mut self.shared[index]) else {
                own.push(row);
                continue;
            };
            let start = format!("| `{}` |", name_of(arg));
            match rows.iter().find(|other| other.starts_with(&start)) {
                Some(other) if *other != row => {
                    own.push(row);
                    continue;
                }
                Some(_) => {}
                None => rows.push(row),
            }
            shared_flags.extend(arg.get_long().map(|long| format!("`--{long}`")));
        }
        self.commands += &table(&own);
        if !shared_flags.is_empty() {
            let flags = shared_flags.join(", ");
            self.commands += &format!("\n[Shared flags](#shared-flags): {flags}.\n");
        }
        for subcommand in command.get_subcommands() {
            self.add(subcommand, &path);
        }
    }
}

fn table(rows: &[String]) -> String {
    if rows.is_empty() {
        return String::new();
    }
    format!("\n| argument | meaning |\n|---|---|\n{}", rows.concat())
}

fn name_of(arg: &Arg) -> String {
    let mut words = Vec::from_iter(arg.get_long().map(|long| format!("--{long}")));
    if arg.get_action().takes_values() {
        words.extend(arg.get_value_names().into_iter().flatten().map(ToString::to_string));
    }
    words.join(" ").replace('|', "\\|")
}

fn describe(arg: &Arg) -> String {
    let mut text = arg.get_help().cloned().unwrap_or_default().to_string();
    if arg.get_action().takes_values() {
        let values = arg.get_possible_values();
        let values: Vec<&str> = values.iter().map(|value| value.get_name()).collect();
        if !values.is_empty() {
            text += &format!(" [one of: {}]", values.join(", "));
        }
        for default in arg.get_default_values() {
            text += &format!(" [default: {}]", default.display());
        }
    }
    if let Some(variable) = arg.get_env() {
        text += &format!(" [variable: `{}`]", variable.display());
    }
    text.replace('|', "\\|")
}

fn reference() -> String {
    let arbiter = help::command();
    let mut page = Page::default();
    for (heading, names) in help::GROUPS {
        page.commands += &format!("\n## {heading}\n");
        for name in names {
            page.add(arbiter.find_subcommand(name).unwrap(), "arbiter");
        }
    }
    let mut text = format!("{INTRODUCTION}{}\n## Shared flags\n", page.commands);
    for (heading, rows) in SHARED_HEADINGS.iter().zip(&page.shared) {
        text += &format!("\n### {heading}\n{}", table(rows));
    }
    text += &format!("\n## Kinds of bot\n\n```text\n{}\n```\n", crate::spec::BOT_KINDS);
    text + &format!("\n## Rule options\n\n```text\n{}\n```\n", help::rule_options())
}

#[test]
fn the_reference_is_current() {
    assert_current("docs/commands.md", &reference());
}
