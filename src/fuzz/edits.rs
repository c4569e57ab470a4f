//! Smaller versions of generated text. They go by lines and brackets, and the checker weeds out those that are wrong.

use std::ops::Range;

/// What starts a line that goes on from the one above. Blocks are indented by even counts.
pub(super) const CONTINUATION: &str = "         ";

/// Some bytes, and what to put in their place.
pub(super) type Edit = (Range<usize>, String);

/// Joins broken lines, removes runs of statements or declarations, the longest first, and then takes the inside out of blocks.
pub(super) fn of_lines(text: &str) -> Vec<Edit> {
    let (mut edits, mut unwrapped, mut start) = (Vec::<Edit>::new(), Vec::new(), 0);
    // For each open block: where it starts, where its inside does, and the statements in it so far.
    let mut open: Vec<(usize, usize, Vec<Range<usize>>)> = vec![Default::default()];
    let mut remove_runs = |siblings: &[Range<usize>]| {
        for length in
            std::iter::successors(Some(siblings.len()), |length| Some(length / 2)).take_while(|&length| length > 0)
        {
            edits.extend(siblings.chunks(length).map(|run| (run[0].start..run[run.len() - 1].end, String::new())));
        }
    };
    for line in text.split_inclusive('\n') {
        let mut whole = start..start + line.len();
        start = whole.end;
        if line.trim_end().ends_with('{') {
            open.push((whole.start, whole.end, Vec::new()));
            continue;
        }
        if let Some((head, inside, statements)) = (line.trim() == "}").then(|| open.pop()).flatten() {
            remove_runs(&statements);
            let outdented =
                text[inside..whole.start].split_inclusive('\n').map(|line| line.strip_prefix("  ").unwrap_or(line));
            whole.start = head;
            unwrapped.push((whole.clone(), outdented.collect()));
        }
        open.last_mut().into_iter().for_each(|block| block.2.push(whole.clone()));
    }
    open.iter().for_each(|block| remove_runs(&block.2));
    edits.sort_by_key(|(range, _)| std::cmp::Reverse(range.len()));
    edits.dedup();
    let breaks = text
        .match_indices('\n')
        .filter(|(at, _)| text[at + 1..].strip_prefix(CONTINUATION).is_some_and(|rest| !rest.starts_with(' ')));
    [breaks.map(|(at, _)| (at..at + 1 + CONTINUATION.len(), String::new())).collect(), edits, unwrapped].concat()
}

/// Replaces a bracketed expression by one of its parts or by a plain value, or drops a part.
pub(super) fn of_expressions(text: &str) -> Vec<Edit> {
    let (mut edits, mut start) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        let at = |range: Range<usize>| start + range.start..start + range.end;
        for group in groups(line) {
            let inside = &line[group.start + 1..group.end - 1];
            let name = line[..group.start]
                .trim_end_matches(|letter: char| letter.is_alphanumeric() || "_.".contains(letter))
                .len();
            let plain: &[&str] = match &line[group.start..=group.start] {
                "(" => &["0", "true", "false", "none", "\"\""],
                _ => &[],
            };
            if line[group.clone()].starts_with('(') {
                let parts = split(inside, ' ').into_iter().map(|part| inside[part].trim_matches([',', '!', '-', '~']));
                edits.extend(parts.chain(plain.iter().copied()).map(|part| (at(name..group.end), part.to_owned())));
            } else if line[group.clone()].starts_with('[') {
                edits.extend(["[0]", "[]"].map(|items| (at(group.clone()), items.to_owned())));
            } else {
                edits.push((at(group.clone()), String::new()));
            }
            let parts = split(inside, ',');
            for dropped in 0..parts.len() {
                let kept = parts
                    .iter()
                    .enumerate()
                    .filter(|(position, _)| *position != dropped)
                    .map(|(_, part)| inside[part.clone()].trim());
                edits.push((at(group.start + 1..group.end - 1), kept.collect::<Vec<_>>().join(", ")));
            }
        }
        // An initial value, a default, a `where` or one of its conditions.
        let end = line.trim_end_matches(['\n', '{', ' ']).len();
        for word in [" = ", " where ", " && ", " step ", " on ", " to "] {
            edits.extend(line.match_indices(word).map(|(from, _)| (at(from..end), String::new())));
        }
        if let Some((from, to)) = line.find(" where ").zip(line.find(" && ")).filter(|(from, to)| from < to) {
            edits.push((at(from..to + 4), " where ".into()));
        }
        for word in ["else ", "saved ", "native "] {
            edits.extend(line.find(word).map(|from| (at(from..from + word.len()), String::new())));
        }
        start += line.len();
    }
    edits.retain(|(range, new)| new.len() < range.len());
    edits
}

/// Prints, before its statement, an expression that is in brackets.
pub(super) fn printing_operands(text: &str) -> Vec<Edit> {
    let (mut edits, mut start) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        let operands = groups(line).into_iter().map(|group| &line[group.start + 1..group.end - 1]);
        let indent = &line[..line.len() - line.trim_start().len()];
        edits.extend(operands.map(|operand| (start..start, format!("{indent}print({operand})\n"))));
        start += line.len();
    }
    edits
}

pub(super) fn edited(text: &str, (range, new): Edit) -> String {
    [&text[..range.start], &new, &text[range.end..]].concat()
}

/// Each pair of brackets in a line, the outermost first.
fn groups(line: &str) -> Vec<Range<usize>> {
    let (mut groups, mut open) = (Vec::new(), Vec::new());
    for (at, letter) in line.char_indices() {
        match letter {
            '(' | '[' | '{' => open.push(at),
            ')' | ']' | '}' => groups.extend(open.pop().map(|start| start..at + 1)),
            _ => {}
        }
    }
    groups.sort_by_key(|group| group.start);
    groups
}

/// The parts between separators that are outside all brackets.
fn split(text: &str, separator: char) -> Vec<Range<usize>> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, letter) in text.char_indices().chain([(text.len(), separator)]) {
        depth += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
        if letter == separator && depth == 0 {
            parts.push(start..at);
            start = at + 1;
        }
    }
    parts
}
