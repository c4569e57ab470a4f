//! Listening on loopback, and letting in one client at a time that has the token.

use super::discovery::{self, Listing};
use super::wire::{self, Outbox, Request};
use serde_json::{Value, json};
use std::io::{self, BufReader};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::Duration;

/// How long a client has for each step to `attach`, and to take what it is sent.
const PATIENCE: Duration = Duration::from_secs(5);
const MAX_CONNECTIONS: usize = 16;

pub(super) struct Server {
    pub port: u16,
    pub token: String,
    door: Arc<Door>,
    _listing: Option<Listing>,
}

/// One that has attached.
pub(super) struct Client {
    /// It ends when the client disconnects or vanishes.
    pub inbox: Receiver<Request>,
    pub has_mail: Arc<AtomicBool>,
    pub out: Outbox,
    /// The arguments of its `initialize` and of its `attach`.
    pub dialect: Value,
    pub options: Value,
    stream: TcpStream,
}

struct Door {
    token: String,
    arrivals: Sender<Client>,
    connections: AtomicUsize,
    is_taken: AtomicBool,
    is_closed: AtomicBool,
}

pub(crate) fn new_token() -> Result<String, String> {
    let mut secret = [0; 16];
    getrandom::fill(&mut secret).map_err(|error| format!("cannot make a token: {error}"))?;
    Ok(format!("{:032x}", u128::from_le_bytes(secret)))
}

/// It takes as long wherever they differ.
pub(crate) fn is_same_secret(given: &str, own: &str) -> bool {
    given.bytes().zip(own.bytes()).fold(0, |bits, (given, own)| bits | given ^ own) == 0 && given.len() == own.len()
}

/// The answer to an `initialize`.
pub(crate) fn capabilities(initialize: &Request) -> Result<Value, String> {
    if initialize.arguments["pathFormat"].as_str().is_some_and(|format| format != "path") {
        return Err("the `pathFormat` must be `path`".into());
    }
    Ok(json!({
        "supportsConfigurationDoneRequest": true,
        "supportsFunctionBreakpoints": true,
        "supportsConditionalBreakpoints": true,
        "supportsHitConditionalBreakpoints": true,
        "supportsLogPoints": true,
        "supportsEvaluateForHovers": true,
        "supportsSetVariable": true,
        "supportsSetExpression": true,
        "supportsExceptionInfoRequest": true,
        "exceptionBreakpointFilters": [{"filter": "faults", "label": "Faults", "default": true}],
    }))
}

impl Server {
    pub fn start(port: u16) -> Result<(Server, Receiver<Client>), String> {
        let cannot_listen = |error: io::Error| format!("cannot listen on port {port} of 127.0.0.1: {error}");
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(cannot_listen)?;
        let port = listener.local_addr().map_err(cannot_listen)?.port();
        let (token, (arrivals, arrived)) = (new_token()?, channel());
        let (connections, is_taken, is_closed) = Default::default();
        let door = Arc::new(Door { token: token.clone(), arrivals, connections, is_taken, is_closed });
        let own = door.clone();
        thread::Builder::new()
            .name("cuewire debug".into())
            .spawn(move || own.accept(&listener))
            .map_err(cannot_listen)?;
        // Without a listing, a client can still be given the port and the token.
        let _listing = discovery::folder().and_then(|folder| Listing::new(&folder, port, &token).ok());
        Ok((Server { port, token, door, _listing }, arrived))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.door.is_closed.store(true, Ordering::SeqCst);
        // Nothing else ends an `accept`.
        _ = TcpStream::connect_timeout(&(Ipv4Addr::LOCALHOST, self.port).into(), PATIENCE);
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.out.event("terminated", json!({}));
        _ = self.stream.shutdown(Shutdown::Both);
    }
}

impl Door {
    fn accept(self: Arc<Door>, listener: &TcpListener) {
        for stream in listener.incoming().take_while(|_| !self.is_closed.load(Ordering::SeqCst)) {
            let Ok(stream) = stream else {
                thread::sleep(Duration::from_millis(100));
                continue;
            };
            let (door, has_room) = (self.clone(), self.connections.fetch_add(1, Ordering::SeqCst) < MAX_CONNECTIONS);
            let serve = move || {
                _ = door.serve(stream);
                door.connections.fetch_sub(1, Ordering::SeqCst);
            };
            if !has_room || thread::Builder::new().name("cuewire client".into()).spawn(serve).is_err() {
                self.connections.fetch_sub(1, Ordering::SeqCst);
            }
        }
    }

    fn serve(&self, stream: TcpStream) -> io::Result<()> {
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.set_write_timeout(Some(PATIENCE))?;
        let (mut input, out, own) =
            (BufReader::new(stream.try_clone()?), Outbox::new(stream.try_clone()?), stream.try_clone()?);
        let Some(initialize) = wire::read_request(&mut input)? else { return Ok(()) };
        if initialize.command != "initialize" {
            out.respond(&initialize, Err("the first request must be `initialize`".into()));
            return Ok(());
        }
        out.respond(&initialize, capabilities(&initialize));
        let Some(attach) = wire::read_request(&mut input)? else { return Ok(()) };
        own.set_read_timeout(None)?;
        if let Err(why) = self.admit(&attach) {
            out.respond(&attach, Err(why.into()));
            return Ok(());
        }
        out.respond(&attach, Ok(json!({})));
        let ((mail, inbox), has_mail) = (channel(), Arc::<AtomicBool>::default());
        let (dialect, options) = (initialize.arguments, attach.arguments);
        _ = self.arrivals.send(Client {
            inbox,
            has_mail: has_mail.clone(),
            out: out.clone(),
            dialect,
            options,
            stream,
        });
        let last = loop {
            match wire::read_request(&mut input) {
                Ok(Some(request)) if request.command != "disconnect" => _ = mail.send(request),
                last => break last,
            }
            has_mail.store(true, Ordering::SeqCst);
        };
        self.is_taken.store(false, Ordering::SeqCst);
        // A game that runs no frames cannot answer, so this does.
        match last {
            Ok(disconnect) => disconnect.iter().for_each(|request| out.respond(request, Ok(json!({})))),
            Err(error) => out.output("important", &error.to_string()),
        }
        drop(mail);
        has_mail.store(true, Ordering::SeqCst);
        Ok(())
    }

    fn admit(&self, request: &Request) -> Result<(), &'static str> {
        let given = request.arguments["token"].as_str().unwrap_or_default();
        match () {
            _ if request.command != "attach" => Err("this is a running game, so the next request must be `attach`"),
            _ if !is_same_secret(given, &self.token) => Err("that is not this game's `token`"),
            _ if self.is_taken.swap(true, Ordering::SeqCst) => Err("another debugger is attached to this game"),
            _ => Ok(()),
        }
    }
}
