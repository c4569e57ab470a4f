//! As much of HTTP/1.1 as one browser on loopback needs: a thread for each connection, and bodies of a known length.

use crate::limits::MAX_GRAPH_BYTES;
use serde_json::json;
use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

const MAX_HEAD_BYTES: u64 = 64 << 10;
/// A graph, and the text that it was made from.
const MAX_BODY_BYTES: usize = 3 * MAX_GRAPH_BYTES;
const MAX_CONNECTIONS: usize = 64;
const PATIENCE: Duration = Duration::from_secs(30);
/// The page may load nothing from elsewhere, and be in no other page's frame.
const HEADERS: &str = "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
    img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'\r\n\
    X-Content-Type-Options: nosniff\r\nCache-Control: no-store\r\nCross-Origin-Resource-Policy: same-origin\r\n";

pub(super) trait Site: Sync {
    /// It is asked before the body is read.
    fn refusal(&self, request: &Request) -> Option<Response>;
    fn answer(&self, request: &Request, body: &[u8]) -> Response;
}

pub(super) struct Request {
    pub method: String,
    pub path: String,
    pub length: usize,
    headers: Vec<(String, String)>,
}

pub(super) struct Response {
    status: u16,
    content_type: &'static str,
    body: Cow<'static, [u8]>,
}

pub(super) fn serve(listener: &TcpListener, site: &dyn Site) {
    let connections = &AtomicUsize::new(0);
    std::thread::scope(|threads| {
        for stream in listener.incoming().flatten().filter(|_| connections.load(Ordering::Relaxed) < MAX_CONNECTIONS) {
            connections.fetch_add(1, Ordering::Relaxed);
            threads.spawn(move || {
                _ = converse(&stream, site);
                connections.fetch_sub(1, Ordering::Relaxed);
            });
        }
    });
}

fn converse(mut stream: &TcpStream, site: &dyn Site) -> io::Result<()> {
    stream
        .set_nodelay(true)
        .and(stream.set_read_timeout(Some(PATIENCE)))
        .and(stream.set_write_timeout(Some(PATIENCE)))?;
    let mut input = BufReader::new(stream);
    while !input.fill_buf()?.is_empty() {
        let admitted = Request::read(&mut input)?.and_then(|request| site.refusal(&request).map_or(Ok(request), Err));
        let request = match admitted {
            Ok(request) => request,
            Err(refusal) => {
                refusal.write(&mut stream, "close")?;
                // Closing with some of it unread would reset the connection, and lose the answer.
                stream
                    .shutdown(std::net::Shutdown::Write)
                    .and(stream.set_read_timeout(Some(Duration::from_secs(1))))?;
                return io::copy(&mut input.take(MAX_BODY_BYTES as u64), &mut io::sink()).map(drop);
            }
        };
        let mut body = vec![0; request.length];
        input.read_exact(&mut body)?;
        let answer = catch_unwind(AssertUnwindSafe(|| site.answer(&request, &body)));
        let bug = |_| Response::error(500, "this is a bug in Cuewire; the terminal of `cuewire edit` says more");
        answer.unwrap_or_else(bug).write(&mut stream, "keep-alive")?;
    }
    Ok(())
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| &**value)
    }

    fn read(input: &mut impl BufRead) -> io::Result<Result<Request, Response>> {
        let (mut input, mut head) = (input.take(MAX_HEAD_BYTES), Vec::new());
        while input.read_until(b'\n', &mut head)? > 2 {}
        let mut headers = [httparse::EMPTY_HEADER; 100];
        let mut parsed = httparse::Request::new(&mut headers);
        if !parsed.parse(&head).is_ok_and(|status| status.is_complete()) {
            return Ok(Err(Response::error(400, "this is no HTTP request with a head of up to 64 KiB")));
        }
        let header = |header: &httparse::Header<'_>| (header.name.into(), String::from_utf8_lossy(header.value).into());
        let request = Request {
            method: parsed.method.unwrap_or_default().into(),
            path: parsed.path.and_then(|path| path.split('?').next()).unwrap_or_default().into(),
            length: 0,
            headers: parsed.headers.iter().map(header).collect(),
        };
        Ok(match request.header("content-length").map_or(Ok(0), str::parse) {
            Ok(length) if length > MAX_BODY_BYTES => {
                Err(Response::error(413, &format!("this is over the limit of {} MiB", MAX_BODY_BYTES >> 20)))
            }
            Ok(length) if request.header("transfer-encoding").is_none() => Ok(Request { length, ..request }),
            _ => Err(Response::error(411, "a body needs a `Content-Length`")),
        })
    }
}

impl Response {
    pub fn ok(content_type: &'static str, body: impl Into<Cow<'static, [u8]>>) -> Response {
        Response { status: 200, content_type, body: body.into() }
    }

    pub fn error(status: u16, message: &str) -> Response {
        Response { status, ..Response::ok("application/json", json!({"error": message}).to_string().into_bytes()) }
    }

    fn write(&self, stream: &mut impl Write, connection: &str) -> io::Result<()> {
        let Response { status, content_type, body } = self;
        let head = format!(
            "HTTP/1.1 {status} \r\nContent-Type: {content_type}\r\nContent-Length: {}\r\nConnection: {connection}\r\n{HEADERS}\r\n",
            body.len()
        );
        stream.write_all(&[head.as_bytes(), body].concat())
    }
}
