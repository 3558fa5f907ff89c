use super::*;

fn teams(text: &str) -> Vec<ListedTeam> {
    parse(text, None).unwrap_or_else(|error| panic!("{text:?}: {error}")).teams
}

fn names(text: &str, team_column: Option<&str>) -> Vec<String> {
    parse(text, team_column).unwrap().teams.into_iter().map(|team| team.name).collect()
}

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    let clean =
        teams("Team,Display name,Student\nred é,\"Rouge, Inc\",Ann\nblue,青,Bo\nRED É,,Cy\n");
    assert_eq!((&*clean[0].name, &*clean[0].display_name), ("red é", "Rouge, Inc"));
    assert_eq!(clean[0].extra_columns, [("Student".into(), "Ann; Cy".into())]);
    for text in [
        "sep=;\nteam;display_name;Student;\nred é;Rouge, Inc;Ann;\n;;;\nblue;青;Bo\nRed é;;Cy",
        "\n\"Team Name\"\tDisplay Name\tStudent\n red é \tRouge, Inc\tAnn\nblue\t青\tBo\nred é\t\tCy\n\n",
        "Games, spring\nProject teams\ngroup_name;displayname;Student\nred é;Rouge, Inc;Ann\nblue;青;Bo\nred é;;Cy",
        "team;display name;Student\nred e\u{301};Rouge, Inc;Ann\nblue;青;Bo\nred\u{a0} é\u{200b};;Cy",
        "team;display name;Student\nred é;Rouge, Inc;Ann\nTeam;Display name;student\nblue;青;Bo\nred é;;Cy",
        "```csv\nteam;display name;Student\nred é;Rouge, Inc;Ann\nblue;青;Bo\nｒｅｄ é;;Cy\n```\n",
        "team;display name;Student;Student\nred é;Rouge, Inc;Ann;Cy\nblue;青; \"Bo\";",
    ] {
        assert_eq!(teams(text), clean, "{text:?}");
    }
}

#[test]
fn the_teams_column_is_the_one_that_is_evident_or_given() {
    let text =
        "Lab\n\nlogin,name,Group name,Team leader\na,Al,owls,x\nb,Bea,owls,x\nc,Cal,bats,y\n";
    let list = parse(text, None).unwrap();
    assert_eq!((&*list.heading, list.rows, &list.skipped[..]), ("Group name", 3, &[1][..]));
    assert_eq!(names(text, None), ["owls", "bats"]);
    assert_eq!(names(text, Some("NAME")), ["Al", "Bea", "Cal"]);
    assert_eq!(names("Mannschaft,Wer\nrot,Al\nrot,Bea\n", Some("mannschaft")), ["rot"]);
    assert_eq!(names("team,note\nred,\"two\n\"\"lines\"\"\"\nblue,\n", None), ["red", "blue"]);
}

#[test]
fn addresses_and_student_numbers_are_private_in_any_column() {
    for heading in ["team", "name", "Username", "id", "Student", "Key"] {
        for value in ["al@example.org", "Al <al@example.org>", "20270042", "s4711", "12-345-678"] {
            let text = format!("{heading},display name\n{value},{value}\n");
            let given = (heading == "Key").then_some(heading);
            let team = parse(&text, given).unwrap().teams.remove(0);
            assert!(team.is_private && team.display_name.is_empty(), "{text:?}");
            assert_eq!(team.extra_columns[0], (heading.into(), value.into()));
        }
    }
    for text in
        ["login\nal\n", "name,Username\nal,AL\n", "ID\n7\n", "team,Student ID\nAl 815,815\n"]
    {
        assert!(teams(text)[0].is_private, "{text:?}");
    }
    let public = teams("team,No.\n1,1\nClass of 2027,2\nH@ckers,3\nR2-D2,4\n");
    assert!(public.iter().all(|team| !team.is_private));
}

#[test]
fn a_gradebooks_own_rows_are_not_students() {
    let text = "Student,ID,Quiz\n,,Muted\n  Points Possible,,5\n\"Ek, Al\",31,4\n\"Oz, Bea\",32,5\n\
         \"Student, Test\",33,\n";
    assert_eq!(names(text, None), ["31", "32"]);
}

#[test]
fn a_list_that_is_ambiguous_is_refused_with_its_line() {
    for (text, cause) in [
        ("ann\nbo\n", "must have headings"),
        ("Equipe de jeu,Rôle\nrouge,chef\nbleu,student\nvert,chef\n", "must have headings"),
        ("name,mail\n,a@example.org\n", "line 2 has no team under \"name\""),
        ("team,student\nred,Al\n\nN/A,Bea\n", "line 4 has no team"),
        ("team\n#REF!\n", "line 2 has no team"),
        ("team\n1\nNaN\n", "line 3 has no team"),
        ("team\nTeam 1\nteam1.\n", "lines 2 and 3 have"),
        ("team\n1\n10\n01.0\n", "lines 2 and 4 have"),
        ("name\nSmith, Ann\n", "line 2 has more cells"),
        ("team,group\nred,Monday\n", "any of [\"team\", \"group\"]"),
        ("name,Lab group\nAl,Monday\n", "any of [\"Lab group\", \"name\"]"),
        ("name,Which team are you in?\nAl,red\n", "--team-column"),
        ("name,login\nAl,a1\nBea,b\nal,a2\n", "lines 2 and 4 both have"),
        ("team,student\nred,Al\nblue,\"Bea\ngreen,Cal", "line 3 has a quote"),
        ("team,student\nred,\"Al\nblue,\"Bea\"\n", "line 2 has a quote"),
        ("team,student\nred,Al\nstudent,team\nBea,blue\n", "line 3 has other headings"),
        ("team,owner\nred,Al\nred,Bea\n", "two owners"),
        ("team,student\nred,Al\nTotal,1\n", "line 3 looks like a note"),
        ("team,student\nred,Al\n,\nPrinted on Monday,\n", "line 4 looks like a note"),
        ("name,mail\nAl,a@example.org\n1 student,\n", "line 3 looks like a note"),
        ("Section,Group\nMon,1\nTue,1\n", "lines 2 and 3 would be one team"),
        ("name\n", "no team"),
        ("\n", "empty"),
    ] {
        let refusal = parse(text, None).expect_err(text).to_string();
        assert!(refusal.contains(cause), "{text:?}: {refusal}");
    }
}
