//! Later versions of a generated program, as a designer might save them.

use super::dice::Dice;
use super::edits;
use super::mutants::mutate;
use crate::compile::compile;
use crate::source::Sources;
use serde_json::json;

/// The name of a variable that no script uses.
pub(super) const SPARE: &str = "spare_room";
const VERSIONS: usize = 4;
const ATTEMPTS: usize = 40;
/// A version whose instances, globals or events have grown past this is passed over.
const MOST_BYTES: u32 = 1 << 20;

/// Each script has a variable more, and no line or column has moved.
pub(super) fn with_a_spare_variable(sources: &Sources) -> Sources {
    let file = &sources.files[0];
    let Some(graph) = &file.graph else {
        let pad = |line: &str| match line.starts_with("script ") && line.ends_with('{') {
            true => format!("{line} var {SPARE}: long\n"),
            false => format!("{line}\n"),
        };
        return like(sources, &file.text.lines().map(pad).collect::<String>());
    };
    let mut document = graph.document.clone();
    for (id, _) in graph.document.nodes.iter().filter(|(_, node)| node.get("type") == Some(&json!("script"))) {
        let node = json!({"type": "var", "name": SPARE, "in": id, "as": "long"});
        document.nodes.extend(node.as_object().map(|node| (format!("zzz_{id}"), node.clone())));
    }
    like(sources, &document.to_text())
}

/// Each is an edit of the last that has no errors. A few that have some are among them.
pub(super) fn revisions(sources: &Sources, seed: u64) -> Vec<Sources> {
    let (mut dice, mut text, mut versions, mut sound) =
        (Dice::new(seed), sources.files[0].text.to_string(), Vec::new(), 0);
    for _ in 0..ATTEMPTS {
        let edited = if sources.files[0].graph.is_some() { None } else { edit(&text, &mut dice) };
        let version = like(sources, &edited.unwrap_or_else(|| mutate(&text, dice.bits())));
        match compile(&version).compiled().map(|compiled| &compiled.0.manifest) {
            Some(manifest)
                if (0..manifest.types.count()).any(|ty| manifest.types[crate::ir::Type(ty)].size > MOST_BYTES) =>
            {
                continue;
            }
            Some(_) => (text, sound) = (version.files[0].text.to_string(), sound + 1),
            None if dice.percent(70) => continue,
            None => {}
        }
        versions.push(version);
        if sound == VERSIONS {
            break;
        }
    }
    versions
}

fn like(sources: &Sources, text: &str) -> Sources {
    let mut new = Sources::new();
    new.add(&sources.files[0].name, text);
    new
}

/// `None` leaves it to a change that knows nothing of the language.
fn edit(text: &str, dice: &mut Dice) -> Option<String> {
    let (mut lines, fresh): (Vec<String>, _) = (text.lines().map(String::from).collect(), dice.within(..1000));
    let line_with = |dice: &mut Dice, words: &[&str]| {
        dice.pick((0..lines.len()).filter(|&at| words.iter().any(|word| lines[at].contains(word))))
    };
    match dice.within(..12) {
        0 | 1 => return dice.pick(edits::of_lines(text)).map(|edit| edits::edited(text, edit)),
        2 => return dice.pick(edits::of_expressions(text)).map(|edit| edits::edited(text, edit)),
        3 => {
            let declaration =
                ["event New#(n: int)", "var new#: int", "script New# { }", "native fn new#() { }", "// #"];
            lines.insert(0, dice.one_of(declaration).replace('#', &fresh.to_string()));
        }
        4 => {
            let member =
                ["  var new#: long", "  param new# = 5", "  on Start { wait frames(#) }", "  on Tick { print(#) }", ""];
            let at = line_with(dice, &["script "])?;
            lines.insert(at + 1, dice.one_of(member).replace('#', &fresh.to_string()));
        }
        5 => {
            let at = line_with(dice, &["wait ", "defer ", "track "])?;
            let statement = dice.one_of(["print(1)", "wait frames(1)", "defer { print(2) }", &lines[at]]).to_owned();
            lines.insert(at + dice.within(..2) as usize, statement);
        }
        6 => {
            let at = line_with(dice, &["struct ", "event "])?;
            let opener = lines[at].find(['{', '('])?;
            lines[at].insert_str(opener + 1, &format!("new{fresh}: long = 7, "));
        }
        7 => {
            let at = line_with(dice, &["enum "])?;
            lines[at] = lines[at].replacen('{', &format!("{{ New{fresh},"), 1);
        }
        8 => {
            let at = line_with(dice, &["var ", "param ", "struct ", "event "])?;
            let [from, to] =
                dice.one_of([[": int", ": long"], [": float", ": double"], ["list<", "list<"], ["var ", "saved var "]]);
            lines[at] = lines[at].replacen(from, to, 1).replacen('>', " + 1>", usize::from(from == to));
        }
        9 => {
            let name = lines[line_with(dice, &["var m", "var g", "param p"])?]
                .split(':')
                .next()?
                .rsplit(' ')
                .next()?
                .to_owned();
            let (new, mut is_declared) = (format!("renamed{fresh}"), false);
            let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
            let rename = |part: &str| match part.strip_prefix(&name).filter(|rest| !rest.starts_with(is_in_word)) {
                Some(":") if !std::mem::replace(&mut is_declared, true) => format!("{new} was {name}:"),
                Some(rest) => format!("{new}{rest}"),
                None => part.to_owned(),
            };
            return Some(text.split_inclusive(|letter| !is_in_word(letter)).map(rename).collect());
        }
        _ => return None,
    }
    Some(lines.join("\n") + "\n")
}
