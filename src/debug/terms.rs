//! What a breakpoint may come with: a condition, a hit count and a log message.

use super::evaluate::Expression;
use serde_json::Value;

/// A test of the hits so far against a number.
type Count = (fn(&u64, &u64) -> bool, u64);

pub(super) struct Terms {
    pub condition: Option<Expression>,
    pub count: Option<Count>,
    /// Written in place of a stop.
    pub log: Option<Expression>,
}

impl Terms {
    pub fn of(given: &Value) -> Result<Terms, String> {
        let text = |name: &str| given[name].as_str().map(str::trim).filter(|text| !text.is_empty());
        Ok(Terms {
            condition: text("condition")
                .map(Expression::parse)
                .transpose()
                .map_err(|why| format!("in the condition, {why}"))?,
            count: text("hitCondition").map(count).transpose()?,
            log: text("logMessage").map(log).transpose().map_err(|why| format!("in the log message, {why}"))?,
        })
    }
}

/// As the inside of a string, where only what is in braces has a meaning.
fn log(message: &str) -> Result<Expression, String> {
    let (mut text, mut depth, mut characters) = (String::new(), 0u32, message.chars().peekable());
    while let Some(next) = characters.next() {
        match next {
            '{' | '}' if depth == 0 && characters.next_if_eq(&next).is_some() => text.push(next),
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            '"' | '\\' if depth == 0 => text.push('\\'),
            _ => {}
        }
        text.push(if next.is_control() { ' ' } else { next });
    }
    Expression::parse(&format!("\"{text}\""))
}

fn count(text: &str) -> Result<Count, String> {
    let (sign, number) = text.split_at(text.find(|next: char| next.is_ascii_digit()).unwrap_or(0));
    let test: Option<fn(&u64, &u64) -> bool> = match sign.trim() {
        "" | "=" | "==" => Some(u64::eq),
        ">" => Some(u64::gt),
        ">=" => Some(u64::ge),
        "<" => Some(u64::lt),
        "<=" => Some(u64::le),
        "%" => Some(|hits, every| hits.is_multiple_of(*every)),
        _ => None,
    };
    test.zip(number.parse().ok().filter(|&count| count > 0 || sign.trim() == ">"))
        .ok_or_else(|| "a hit count is a number from 1, perhaps after `>`, `>=`, `<`, `<=` or `%`".into())
}
