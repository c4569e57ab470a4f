//! Characters that come with pasted text, and look like others or like nothing.

/// What a character is that comes with text pasted from a document or a terminal, and what to do about it.
pub(crate) fn pasted_character(character: char) -> Option<(&'static str, &'static str)> {
    Some(match character {
        '“' | '”' | '„' | '‘' | '’' | '«' | '»' => ("a curly quote", "use a straight double quote: `\"`"),
        '\'' | '`' => ("a single quote", "text goes in double quotes: `\"like this\"`"),
        '\u{A0}' | '\u{202F}' | '\u{2007}' => ("a non-breaking space", "use an ordinary space"),
        '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{AD}' | '\u{FEFF}' => ("an invisible character", "delete it"),
        '–' | '—' | '−' | '‑' => ("a dash", "use a minus sign: `-`"),
        ' ' | '\t' | '\n' => return None,
        _ if character.is_whitespace() => ("an unusual space", "use an ordinary space"),
        _ if character.is_control() => ("a control character", "delete it"),
        _ => return None,
    })
}
