//! A profile in Chrome's trace event format, which Perfetto opens.

use super::report::{Profile, Span};
use std::cmp::Reverse;
use std::fmt::{self, Write};

impl Profile {
    /// The calls that [`trace_spans`](super::ProfileOptions::trace_spans) has kept, as JSON for Perfetto.
    pub fn trace(&self) -> impl fmt::Display {
        fmt::from_fn(|out| {
            // They were kept as they ended, but a viewer wants each before those inside it.
            let mut spans: Vec<&Span> = self.spans.iter().rev().collect();
            spans.sort_by_key(|span| (span.start, Reverse(span.length)));
            out.write_str("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n")?;
            out.write_str(r#"{"ph":"M","pid":1,"tid":1,"name":"thread_name","args":{"name":"Handlers"}},"#)?;
            out.write_str(r#"{"ph":"M","pid":1,"tid":2,"name":"thread_name","args":{"name":"Nodes, end to end"}}"#)?;
            spans.into_iter().try_for_each(|span| self.write_span(span, out))?;
            out.write_str("\n]}\n")
        })
    }

    fn write_span(&self, span: &Span, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ((kind, name), [calls, tested]) = (&self.names[span.row as usize], span.counts);
        let [start, length] = [span.start, span.length].map(microseconds);
        let (track, kind, name, frame) = (1 + u8::from(kind.needs_hooks()), kind.word(), escaped(name), span.frame);
        out.write_str(",\n")?;
        write!(out, r#"{{"ph":"X","pid":1,"tid":{track},"ts":{start},"dur":{length},"cat":"{kind}","#)?;
        write!(out, r#""name":"{name}","args":{{"frame":{frame},"calls":{calls},"tested":{tested}}}}}"#)
    }
}

fn microseconds(nanoseconds: u64) -> impl fmt::Display {
    fmt::from_fn(move |out| write!(out, "{}.{:03}", nanoseconds / 1000, nanoseconds % 1000))
}

fn escaped(text: &str) -> impl fmt::Display {
    fmt::from_fn(move |out| {
        text.chars().try_for_each(|letter| match letter {
            '"' | '\\' | ..' ' => write!(out, "\\u{:04x}", letter as u32),
            _ => out.write_char(letter),
        })
    })
}
