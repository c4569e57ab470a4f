//! The text of a `format` node, and an action's sentence.

use crate::limits::MAX_DECIMALS;

pub(crate) enum Piece<'a> {
    Text(String),
    Pin { name: &'a str, decimals: Option<u32> },
}

/// What a drawing shows for a call, from a line of the callee's doc such as `Sentence: {actor} runs to {place}`.
pub(crate) fn sentence_in(doc: &str) -> Option<&str> {
    doc.lines().find_map(|line| line.trim().strip_prefix("Sentence:")).map(str::trim)
}

/// The pieces in order, or what is wrong.
pub(crate) fn pieces(mut rest: &str) -> Result<Vec<Piece<'_>>, String> {
    let (mut pieces, mut text) = (Vec::new(), String::new());
    while let Some(brace) = rest.find(['{', '}']) {
        text += &rest[..brace];
        rest = &rest[brace..];
        if rest.starts_with("{{") || rest.starts_with("}}") {
            text += &rest[..1];
            rest = &rest[2..];
            continue;
        }
        let insert = rest.strip_prefix('{').and_then(|open| open.split_once('}'));
        let (insert, after) = insert.ok_or("a brace has no partner; write `{{` or `}}` for the brace itself")?;
        let (name, digits) = insert.split_once(":.").map_or((insert, None), |(name, digits)| (name, Some(digits)));
        let decimals = digits.and_then(|digits| digits.parse().ok()).filter(|&count| count <= MAX_DECIMALS);
        if name.is_empty()
            || !name.chars().all(unicode_ident::is_xid_continue)
            || digits.is_some() != decimals.is_some()
        {
            return Err(format!(
                "`{{{insert}}}` is not a pin's name with up to {MAX_DECIMALS} decimals, such as `{{x:.2}}`"
            ));
        }
        pieces.extend((!text.is_empty()).then(|| Piece::Text(std::mem::take(&mut text))));
        pieces.push(Piece::Pin { name, decimals });
        rest = after;
    }
    text += rest;
    pieces.extend((!text.is_empty()).then_some(Piece::Text(text)));
    Ok(pieces)
}
