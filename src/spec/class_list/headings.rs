//! What a class list's headings mean, and which column names the teams.

use anyhow::{Result, bail};

use super::names::folded;

const TEAM_HEADINGS: [&str; 6] = ["team", "teams", "teamname", "group", "groups", "groupname"];
const WORDS_FOR_TEAM: [&str; 9] =
    ["team", "group", "groupe", "gruppe", "grupo", "équipe", "equipo", "squad", "pair"];
/// They do not change what a heading is about, as in "Team number".
const WORDS_FOR_NAME: [&str; 5] = ["name", "number", "no", "nr", "id"];
const STUDENT_HEADINGS: [&str; 3] = ["student", "studentname", "fullname"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    Team,
    /// Such as "Lab group": it may have the teams, or something larger.
    Grouping,
    /// Such as "Team leader".
    AboutTeam,
    Name,
    Login,
    /// An address or a number that is one student's.
    Identifier,
    Student,
    DisplayName,
    Owner,
    Section,
    Other,
}

impl Meaning {
    pub(super) fn of(heading: &str) -> Self {
        let heading = folded(heading);
        let last_word = heading.rsplit(|c: char| !c.is_alphanumeric()).find(|it| !it.is_empty());
        let plain = plain(&heading);
        let subject = WORDS_FOR_NAME.iter().find_map(|word| plain.strip_suffix(word));
        let subject = subject.unwrap_or(&plain);
        match plain.as_str() {
            plain if TEAM_HEADINGS.contains(&plain) => Self::Team,
            "name" => Self::Name,
            "displayname" => Self::DisplayName,
            "owner" => Self::Owner,
            "section" | "tutorial" | "class" | "lab" => Self::Section,
            plain if STUDENT_HEADINGS.contains(&plain) => Self::Student,
            _ if WORDS_FOR_TEAM.iter().any(|word| subject.ends_with(word)) => Self::Grouping,
            _ if has_any(&plain, &WORDS_FOR_TEAM) => Self::AboutTeam,
            _ if has_any(&plain, &["username", "login"]) => Self::Login,
            _ if has_any(&plain, &["mail", "identifier", "matric", "studentid", "userid"]) => {
                Self::Identifier
            }
            _ if matches!(last_word, Some("id" | "number" | "no" | "nr")) => Self::Identifier,
            _ => Self::Other,
        }
    }

    /// Whether nothing but a heading would have these words.
    pub(super) fn marks_headings(self) -> bool {
        !matches!(self, Self::Other | Self::AboutTeam | Self::Section)
    }
}

/// The same however a heading is spaced and capitalised.
pub(crate) fn plain(heading: &str) -> String {
    folded(heading).replace([' ', '_', '-', '.', ':', '*'], "")
}

fn has_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.contains(word))
}

/// The column that tells the teams apart.
pub(super) struct TeamColumn {
    pub index: usize,
    /// Whether rows with the same value are one team. If not, they are a mistake.
    pub merges: bool,
    /// Whether none of its values may be a public name.
    pub is_private: bool,
}

impl TeamColumn {
    /// `wanted` is the heading that the organiser gave.
    pub(super) fn choose(headings: &[String], wanted: Option<&str>) -> Result<Self> {
        if let Some(wanted) = wanted {
            return Self::named(headings, wanted);
        }
        let teams = columns(headings, &[Meaning::Team]);
        let groupings = columns(headings, &[Meaning::Team, Meaning::Grouping]);
        if let ([index], [_]) = (&teams[..], &groupings[..]) {
            return Ok(Self { index: *index, merges: true, is_private: false });
        }
        let mut possible = groupings;
        if teams.is_empty() {
            possible.extend(columns(headings, &[Meaning::AboutTeam]));
        }
        let names = columns(headings, &[Meaning::Name]);
        if !possible.is_empty() || names.len() > 1 {
            possible.extend(names);
            let possible: Vec<&String> = possible.iter().map(|&index| &headings[index]).collect();
            bail!(
                "the teams' column could be any of {possible:?}; say which with --team-column HEADING"
            );
        }
        // Each row is then a team, so any column that tells rows apart gives the same teams.
        for meaning in [Meaning::Name, Meaning::Login, Meaning::Identifier, Meaning::Student] {
            if let Some(&index) = columns(headings, &[meaning]).first() {
                return Ok(Self { index, merges: false, is_private: meaning != Meaning::Name });
            }
        }
        bail!("none of {headings:?} is `team` or `name`; say which with --team-column HEADING")
    }

    fn named(headings: &[String], wanted: &str) -> Result<Self> {
        let found: Vec<usize> =
            (0..headings.len()).filter(|&index| plain(&headings[index]) == plain(wanted)).collect();
        match found[..] {
            [index] => {
                let is_private = Meaning::of(wanted) == Meaning::Identifier;
                Ok(Self { index, merges: true, is_private })
            }
            [] => bail!("no column is headed {wanted:?}; the headings are {headings:?}"),
            _ => bail!("{} columns are headed {wanted:?}; give the teams' its own", found.len()),
        }
    }
}

pub(super) fn columns(headings: &[String], meanings: &[Meaning]) -> Vec<usize> {
    (0..headings.len()).filter(|&index| meanings.contains(&Meaning::of(&headings[index]))).collect()
}
