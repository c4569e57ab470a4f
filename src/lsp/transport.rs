//! The base protocol: JSON behind a `Content-Length` header. A message that cannot be read does not end the stream.

use serde_json::Value;
use std::io::{BufRead, Read};

const LENGTH: &str = "content-length:";

/// The next message, or what is wrong with it. `None` once the input has ended.
pub(super) fn read(input: &mut impl BufRead) -> Option<Result<Value, String>> {
    let (mut length, mut has_header) = (None, false);
    loop {
        let mut line = Vec::new();
        input.read_until(b'\n', &mut line).ok().filter(|&count| count > 0)?;
        let line = String::from_utf8_lossy(&line).trim().to_ascii_lowercase();
        if line.is_empty() && has_header {
            break;
        }
        has_header |= !line.is_empty();
        // The content of a message with no length runs into the next header.
        length = line.rsplit_once(LENGTH).map_or(length, |(_, number)| number.trim().parse::<u64>().ok());
    }
    let Some(length) = length else { return Some(Err("this message has no valid `Content-Length`".into())) };
    let mut content = Vec::new();
    input.take(length).read_to_end(&mut content).ok().filter(|&count| count as u64 == length)?;
    Some(parse(&String::from_utf8_lossy(&content)).map_err(|cause| format!("this message is not JSON: {cause}")))
}

fn parse(content: &str) -> serde_json::Result<Value> {
    serde_json::from_str(content).or_else(|_| serde_json::from_str(&without_lone_surrogates(content)))
}

/// An editor's buffer may hold half of a surrogate pair, which no Rust string can. U+FFFD is as wide.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::new(), json);
    while let Some(escape) = rest.find('\\') {
        mended += &rest[..escape];
        rest = &rest[escape..];
        let (length, is_lone) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => (12, false),
            (Some(0xD800..0xE000), _) => (6, true),
            _ => (rest.ceil_char_boundary(2), false),
        };
        mended += if is_lone { "\u{FFFD}" } else { &rest[..length] };
        rest = &rest[length..];
    }
    mended + rest
}
