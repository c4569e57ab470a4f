//! Real and generated scripts, with their white space spoilt.

use super::{folder_with, formatted};
use crate::common::dice::Dice;
use crate::common::{self, cuewire_in};
use cuewire::{Sources, compile};

/// The length of the string that starts a text. It shares no code with the lexer.
fn string_length(text: &[u8], has_inserts: bool) -> usize {
    let (mut at, mut is_in_insert) = (1, false);
    loop {
        match (&text[at..], is_in_insert) {
            ([b'"', ..], false) => return at + 1,
            ([b'"', ..], true) => at += string_length(&text[at..], text[at - 1] != b'@') - 1,
            ([b'\\', ..] | [b'{', b'{', ..], false) => at += 1,
            ([b'{', ..], false) => is_in_insert = has_inserts,
            ([b'}', ..], true) => is_in_insert = false,
            _ => {}
        }
        at += 1;
    }
}

/// Whole strings and comments, and every other character alone.
fn atoms(text: &str) -> Vec<&str> {
    let (mut atoms, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let length = match rest.as_bytes() {
            [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
            [b'/', b'*', ..] => rest[2..].find("*/").unwrap() + 4,
            [b'"', ..] => string_length(rest.as_bytes(), atoms.last() != Some(&"@")),
            _ => first.len_utf8(),
        };
        atoms.push(&rest[..length]);
        rest = &rest[length..];
    }
    atoms
}

/// Changes the spaces, and with `adds_lines` also puts in comments and line ends where they mean nothing.
fn mangled(text: &str, adds_lines: bool, dice: &mut Dice) -> String {
    let (atoms, mut out) = (atoms(text), String::new());
    let is_punctuation = |atom: &str| "()[]{},;".contains(atom);
    for (position, &atom) in atoms.iter().enumerate() {
        let next = atoms.get(position + 1).copied().unwrap_or("\n");
        out += match atom {
            " " if is_punctuation(next) => "",
            " " => dice.pick(&[" ", "\t", "   "]),
            _ => atom,
        };
        if is_punctuation(atom) || atom == "\n" || is_punctuation(next) {
            out += dice.pick(&["", "", " ", "\t ", "     "]);
        }
        if adds_lines && matches!(atom, "(" | "[" | "{" | "," | "\n") && dice.roll(4) == 0 {
            out += dice.pick(&["\n", "\n\n\n", " // a } \"\n", " /* b */", " /* c\n   d */ ", "\n\t/* e\n\t f */\n"]);
        }
    }
    out
}

/// All but the white space, with that inside strings and comments.
fn substance(text: &str) -> Vec<&str> {
    atoms(text).into_iter().flat_map(str::lines).map(str::trim).filter(|atom| !atom.is_empty()).collect()
}

/// The author chooses the gap before a comment.
fn without_gaps(text: &str) -> String {
    let mut out = String::new();
    for atom in atoms(text) {
        if atom.starts_with("//") && !out.trim_end_matches(' ').ends_with('\n') {
            out.truncate(out.trim_end_matches(' ').len());
        }
        out += atom;
    }
    out
}

fn errors(text: &str) -> Vec<String> {
    let mut sources = Sources::new();
    sources.add("script.cw", text);
    compile(&sources).diagnostics().iter().map(|diagnostic| diagnostic.code().to_owned()).collect()
}

fn check(scripts: &[String]) -> usize {
    let mut dice = Dice(1);
    let mut spoil = |adds_lines| Vec::from_iter(scripts.iter().map(|script| mangled(script, adds_lines, &mut dice)));
    let (respaced, broken_up) = (spoil(false), spoil(true));
    let [plain, from_respaced, from_broken_up] = [scripts, &respaced, &broken_up].map(formatted);
    let mut compiled = 0;
    for (number, script) in scripts.iter().enumerate() {
        assert_eq!(without_gaps(&from_respaced[number]), without_gaps(&plain[number]));
        assert_eq!(substance(&plain[number]), substance(script));
        assert_eq!(substance(&from_broken_up[number]), substance(&broken_up[number]));
        let [before, after] =
            [script, &from_broken_up[number]].map(|text| common::cuewire_on(text, &["explain", "--ir"]));
        assert_eq!((before.status, before.stdout), (after.status, after.stdout), "{script}");
        match before.status {
            0 => compiled += 1,
            _ => assert_eq!(errors(script), errors(&from_broken_up[number]), "{script}"),
        }
    }
    compiled
}

#[test]
fn the_repositorys_scripts_keep_their_comments_and_meaning() {
    let folders = ["examples", "library", "benches/workloads", "src", "tests"];
    let texts = folders.iter().flat_map(|folder| common::files_in(folder, "cw")).map(std::fs::read_to_string);
    let files = Vec::from_iter(texts.enumerate().map(|(number, text)| (format!("{number}.cw"), text.unwrap())));
    let folder = folder_with(&files);
    let refusals = cuewire_in(folder.path(), &["fmt", "--check", "--message-format", "json", "."]).stderr;
    let (refused, scripts): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|(name, _)| refusals.contains(&format!("/{name}\"")));
    assert!(!refused.is_empty() && !refusals.contains("cannot_format"), "{refusals}");
    refused.iter().for_each(|(_, text)| assert!(!errors(text).is_empty(), "{text}"));
    let compiled = check(&Vec::from_iter(scripts.into_iter().map(|(_, text)| text)));
    assert!(compiled > 60, "only {compiled} compile alone");
}

#[test]
fn programs_of_many_files_keep_their_meaning() {
    let joined = |folders: &[&str]| -> String {
        let files = folders.iter().flat_map(|folder| common::files_in(folder, "cw"));
        files.map(|file| std::fs::read_to_string(file).unwrap()).collect()
    };
    assert_eq!(check(&[joined(&["examples/arena", "library"])]), 1);
}

#[test]
fn generated_programs_keep_their_comments_and_meaning() {
    let count = std::env::var("PROGRAMS").map_or(40, |count| count.parse().unwrap());
    let scripts = Vec::from_iter((0..count).map(|seed| cuewire::fuzz::generated(seed, false)));
    assert_eq!(check(&scripts), scripts.len());
}
