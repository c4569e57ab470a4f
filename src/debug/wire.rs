//! Messages of the Debug Adapter Protocol on a stream: a `Content-Length` header, an empty line, and JSON.

use serde_json::{Value, json};
use std::io::{self, BufRead, Read, Write};
use std::sync::{Arc, Mutex, PoisonError};

const MAX_REQUEST_BYTES: usize = 1 << 20;
const MAX_HEADER_BYTES: u64 = 1024;

#[derive(Clone)]
pub(crate) struct Request {
    pub seq: Value,
    pub command: String,
    pub arguments: Value,
}

/// Numbers what it sends. Its clones may be used from any thread.
#[derive(Clone)]
pub(crate) struct Outbox(Arc<Mutex<Outgoing>>);

struct Outgoing {
    stream: Box<dyn Write + Send>,
    sent: u64,
    has_failed: bool,
}

/// `None` at the end of the stream.
pub(crate) fn read(stream: &mut impl BufRead) -> io::Result<Option<Value>> {
    read_up_to(stream, MAX_REQUEST_BYTES)
}

/// For what a game sends, which may hold a whole file.
pub(crate) fn read_trusted(stream: &mut impl BufRead) -> io::Result<Option<Value>> {
    read_up_to(stream, 1 << 30)
}

fn read_up_to(stream: &mut impl BufRead, limit: usize) -> io::Result<Option<Value>> {
    let bad = |problem: String| io::Error::new(io::ErrorKind::InvalidData, problem);
    let (mut header, mut length) = (stream.by_ref().take(MAX_HEADER_BYTES), None);
    loop {
        let mut line = String::new();
        match (header.read_line(&mut line)?, line.trim_end().split_once(':')) {
            (0, _) if header.limit() == MAX_HEADER_BYTES => return Ok(None),
            (_, Some((name, value))) if name.eq_ignore_ascii_case("content-length") => {
                length = value.trim().parse::<usize>().ok()
            }
            (_, Some((name, _))) if name.eq_ignore_ascii_case("content-type") => {}
            (1.., None) if line.trim_end().is_empty() && length.is_some() => break,
            _ => return Err(bad("a message does not start with a `Content-Length` header".into())),
        }
    }
    let length = length.filter(|&length| length <= limit);
    let mut body = vec![0; length.ok_or_else(|| bad(format!("a message is over the limit of {} MiB", limit >> 20)))?];
    stream.read_exact(&mut body)?;
    serde_json::from_slice(&body).map(Some).map_err(|error| bad(format!("a message is not JSON: {error}")))
}

/// The next request. A client may also send responses, which nothing here asks for.
pub(crate) fn read_request(stream: &mut impl BufRead) -> io::Result<Option<Request>> {
    while let Some(message) = read(stream)? {
        if let (Some("request"), Some(command)) = (message["type"].as_str(), message["command"].as_str()) {
            let arguments = Some(message["arguments"].clone()).filter(Value::is_object).unwrap_or_else(|| json!({}));
            return Ok(Some(Request { seq: message["seq"].clone(), command: command.into(), arguments }));
        }
    }
    Ok(None)
}

pub(crate) fn write(stream: &mut dyn Write, message: &Value) -> io::Result<()> {
    let body = message.to_string();
    stream.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
    stream.flush()
}

impl Request {
    pub fn text(&self, name: &str) -> Result<&str, String> {
        self.arguments[name].as_str().ok_or_else(|| format!("`{}` needs the text `{name}`", self.command))
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        self.arguments[name].as_u64().map(|number| number as usize)
    }

    pub fn to_message(&self) -> Value {
        json!({"seq": self.seq, "type": "request", "command": self.command, "arguments": self.arguments})
    }
}

impl Outbox {
    pub fn new(stream: impl Write + Send + 'static) -> Outbox {
        Outbox(Arc::new(Mutex::new(Outgoing { stream: Box::new(stream), sent: 0, has_failed: false })))
    }

    /// After one failure it sends nothing more, so a client that does not read costs one timeout.
    pub fn send(&self, mut message: Value) {
        let mut outgoing = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        outgoing.sent += 1;
        message["seq"] = outgoing.sent.into();
        outgoing.has_failed = outgoing.has_failed || write(&mut outgoing.stream, &message).is_err();
    }

    pub fn has_failed(&self) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).has_failed
    }

    pub fn respond(&self, request: &Request, outcome: Result<Value, String>) {
        let mut message = json!({"type": "response", "request_seq": request.seq, "command": request.command, "success": outcome.is_ok()});
        match outcome {
            Ok(body) => message["body"] = body,
            // The text is a variable, since a format would take its braces for more.
            Err(why) => {
                message["body"] = json!({"error": {"id": 1, "format": "{why}", "variables": {"why": why}}});
                message["message"] = why.into();
            }
        }
        self.send(message);
    }

    pub fn event(&self, event: &str, body: Value) {
        self.send(json!({"type": "event", "event": event, "body": body}));
    }

    pub fn output(&self, category: &str, line: &str) {
        self.event("output", json!({"category": category, "output": format!("{line}\n")}));
    }
}
