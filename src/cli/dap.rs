//! `cuewire dap`: the Debug Adapter Protocol on standard input and output. It starts or finds a game, and passes the
//! messages on to that one's debug service.

use super::Failure;
use crate::debug::discovery::{self, FOLDER_VARIABLE, Game};
use crate::debug::server::capabilities;
use crate::debug::wire::{self, Outbox, Request};
use serde_json::{Value, json};
use std::io::{self, BufRead, BufReader, Read};
use std::net::{Ipv4Addr, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread;
use std::time::Duration;

/// How often a launched game is looked at, until it listens.
const POLL: Duration = Duration::from_millis(10);
const PATIENCE: Duration = Duration::from_secs(5);

enum News {
    Request(Request),
    ClientGone(Option<io::Error>),
    FromGame(Value),
    GameGone,
    /// A line of a launched game, with its category; or the end of that stream.
    Output(&'static str, Option<String>),
}

struct Adapter {
    out: Outbox,
    news: Sender<News>,
    initialize: Option<Request>,
    game: Option<TcpStream>,
    /// Those that the game has yet to answer.
    pending: Vec<Request>,
    launched: Option<Launched>,
    /// Requests that came before there was a game to pass them to.
    early: Vec<Request>,
}

struct Launched {
    child: Child,
    /// Where it lists itself.
    folder: tempfile::TempDir,
    /// Until it listens: the `launch`, and what it has said on standard error.
    starting: Option<(Request, String)>,
    open_streams: u32,
}

pub(super) fn serve() -> Result<(), Failure> {
    let (news, inbox) = channel();
    let from_client = news.clone();
    thread::spawn(move || {
        let mut input = io::stdin().lock();
        let end = loop {
            match wire::read_request(&mut input) {
                Ok(Some(request)) => _ = from_client.send(News::Request(request)),
                end => break end.err(),
            }
        };
        _ = from_client.send(News::ClientGone(end));
    });
    let (initialize, game, pending, launched, early) = Default::default();
    let mut adapter = Adapter { out: Outbox::new(io::stdout()), news, initialize, game, pending, launched, early };
    adapter.run(&inbox).map_err(|error| Failure::Usage(format!("`cuewire dap` is for an editor to start, and {error}")))
}

impl Drop for Launched {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Adapter {
    fn run(&mut self, inbox: &Receiver<News>) -> io::Result<()> {
        loop {
            let is_starting = self.launched.as_ref().is_some_and(|launched| launched.starting.is_some());
            match inbox.recv_timeout(if is_starting { POLL } else { Duration::MAX }) {
                Ok(News::Request(request)) if request.command == "disconnect" => {
                    if self.launched.take().is_some() | self.game.take().is_some() {
                        self.out.event("terminated", json!({}));
                    }
                    self.out.respond(&request, Ok(json!({})));
                    return Ok(());
                }
                Ok(News::Request(request)) => self.request(request),
                Ok(News::ClientGone(error)) => return error.map_or(Ok(()), Err),
                Ok(News::FromGame(message)) => self.pass_back(message),
                Ok(News::GameGone) => {
                    self.game = None;
                    self.pending
                        .drain(..)
                        .for_each(|request| self.out.respond(&request, Err("the game has ended".into())));
                    self.finish_if_ended();
                }
                Ok(News::Output(category, line)) => self.output(category, line),
                Err(RecvTimeoutError::Timeout) => self.connect_to_launched(),
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
        }
    }

    fn request(&mut self, request: Request) {
        let outcome = match (request.command.as_str(), &mut self.game) {
            ("initialize", _) => {
                self.out.respond(&request, capabilities(&request));
                return self.initialize = Some(request);
            }
            ("launch" | "attach", game) if game.is_some() || self.launched.is_some() => {
                Err("it has a game already".into())
            }
            ("launch", _) => self.launch(&request),
            ("attach", _) => {
                find_game(&request.arguments).and_then(|(port, token)| self.connect(&request, port, &token))
            }
            (_, Some(game)) => {
                // If this fails, the end of the game is on its way.
                _ = wire::write(game, &request.to_message());
                return self.pending.push(request);
            }
            (_, None) if self.launched.as_ref().is_some_and(|launched| launched.starting.is_some()) => {
                return self.early.push(request);
            }
            ("threads", None) => return self.out.respond(&request, Ok(json!({"threads": []}))),
            (_, None) => Err("no game is being debugged".into()),
        };
        outcome.unwrap_or_else(|why| self.out.respond(&request, Err(why)));
    }

    fn launch(&mut self, request: &Request) -> Result<(), String> {
        let text = |name: &str| request.arguments[name].as_str().filter(|text| !text.is_empty());
        let args = request.arguments["args"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|arg| arg.as_str().map_or_else(|| arg.to_string(), String::from));
        let (folder, is_debugged) =
            (tempfile::tempdir().map_err(|error| error.to_string())?, request.arguments["noDebug"] != true);
        let mut command = Command::new(std::env::current_exe().map_err(|error| error.to_string())?);
        command
            .arg(if text("replay").is_some() { "replay" } else { "run" })
            .args(args)
            .args(is_debugged.then_some("--debug"));
        // A recording holds its scripts, and an editor fills `program` in by itself.
        command.arg("--").args(text("replay").or(text("program")));
        text("cwd").into_iter().for_each(|cwd| _ = command.current_dir(cwd));
        command.env(FOLDER_VARIABLE, folder.path()).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command
            .spawn()
            .map_err(|error| format!("cannot start `cuewire` in `{}`: {error}", text("cwd").unwrap_or(".")))?;
        child.stdout.take().into_iter().for_each(|stream| self.relay(stream, "stdout"));
        child.stderr.take().into_iter().for_each(|stream| self.relay(stream, "stderr"));
        let starting = is_debugged.then(|| (request.clone(), String::new()));
        (!is_debugged).then(|| self.out.respond(request, Ok(json!({}))));
        self.launched = Some(Launched { child, folder, starting, open_streams: 2 });
        Ok(())
    }

    fn relay(&self, stream: impl Read + Send + 'static, category: &'static str) {
        let news = self.news.clone();
        thread::spawn(move || {
            let lines = BufReader::new(stream)
                .split(b'\n')
                .map_while(Result::ok)
                .map(|line| Some(String::from_utf8_lossy(&line).into()));
            lines.chain([None]).for_each(|line| _ = news.send(News::Output(category, line)));
        });
    }

    fn output(&mut self, category: &str, line: Option<String>) {
        let Some(launched) = &mut self.launched else { return };
        let Some(line) = line else {
            launched.open_streams -= 1;
            return self.finish_if_ended();
        };
        if !line.starts_with(super::debug::WAITING) {
            launched
                .starting
                .iter_mut()
                .filter(|_| category == "stderr")
                .for_each(|(_, said)| *said += &format!("{line}\n"));
            self.out.output(category, &line);
        }
    }

    fn connect_to_launched(&mut self) {
        let Some(launched) = &mut self.launched else { return };
        let Some(game) = discovery::games_in(launched.folder.path()).pop() else { return };
        let Some((launch, _)) = launched.starting.take() else { return };
        if let Err(why) = self.connect(&launch, game.port, &game.token) {
            self.launched = None;
            self.out.respond(&launch, Err(why));
        }
        std::mem::take(&mut self.early).into_iter().for_each(|request| self.request(request));
    }

    /// Answers the `launch` or `attach` if the game lets it in.
    fn connect(&mut self, request: &Request, port: u16, token: &str) -> Result<(), String> {
        let initialize = self.initialize.as_ref().ok_or("the first request must be `initialize`")?;
        let failed = |error: io::Error| format!("no game answers at port {port}: {error}");
        let mut game = TcpStream::connect_timeout(&(Ipv4Addr::LOCALHOST, port).into(), PATIENCE).map_err(failed)?;
        let mut input = BufReader::new(game.try_clone().map_err(failed)?);
        game.set_nodelay(true).and(game.set_read_timeout(Some(PATIENCE))).map_err(failed)?;
        let attach = Request {
            command: "attach".into(),
            arguments: json!({"token": token, "stopOnEntry": request.arguments["stopOnEntry"]}),
            ..request.clone()
        };
        for request in [initialize, &attach] {
            let answer = wire::write(&mut game, &request.to_message())
                .and_then(|()| wire::read(&mut input))
                .map_err(failed)?
                .unwrap_or_default();
            if answer["success"] != true {
                return Err(answer["message"].as_str().unwrap_or("the game has closed the connection").into());
            }
        }
        game.set_read_timeout(None).map_err(failed)?;
        self.out.respond(request, Ok(json!({})));
        let news = self.news.clone();
        thread::spawn(move || {
            std::iter::from_fn(|| wire::read_trusted(&mut input).ok()?)
                .for_each(|message| _ = news.send(News::FromGame(message)));
            _ = news.send(News::GameGone);
        });
        self.game = Some(game);
        Ok(())
    }

    /// The end is told once a launched game has said all that it has to say.
    fn pass_back(&mut self, message: Value) {
        self.pending.retain(|request| message["type"] != "response" || message["request_seq"] != request.seq);
        if message.is_object() && message["event"] != "terminated" {
            self.out.send(message);
        }
    }

    fn finish_if_ended(&mut self) {
        if self.game.is_some() || self.launched.as_ref().is_some_and(|launched| launched.open_streams > 0) {
            return;
        }
        if let Some(mut launched) = self.launched.take() {
            let status = launched.child.wait().ok().and_then(|status| status.code()).unwrap_or(1);
            if let Some((launch, said)) = launched.starting.take() {
                let errors = Vec::from_iter(said.lines().filter(|line| line.starts_with("error")));
                self.out.respond(&launch, Err(format!("the game did not start\n{}", errors.join("\n"))));
                return std::mem::take(&mut self.early).into_iter().for_each(|request| self.request(request));
            }
            self.out.event("exited", json!({"exitCode": status}));
        }
        self.out.event("terminated", json!({}));
    }
}

/// The port and token that an `attach` means.
fn find_game(arguments: &Value) -> Result<(u16, String), String> {
    let number = |name: &str| arguments[name].as_u64().or_else(|| arguments[name].as_str()?.parse().ok());
    let (port, process) = (number("port"), number("processId"));
    if let Some(token) = arguments["token"].as_str().filter(|token| !token.is_empty()) {
        return Ok((
            port.and_then(|port| port.try_into().ok()).ok_or("with a `token`, give a `port` up to 65535")?,
            token.into(),
        ));
    }
    let is_meant = |game: &Game| {
        port.is_none_or(|port| port == u64::from(game.port))
            && process.is_none_or(|process| process == u64::from(game.process))
    };
    let games = discovery::folder().map(|folder| discovery::games_in(&folder)).unwrap_or_default();
    match &Vec::from_iter(games.into_iter().filter(is_meant))[..] {
        [] => {
            Err("no such game of yours is running; it must call `cw_debug_start`, or be `cuewire run --debug`".into())
        }
        [game] => Ok((game.port, game.token.clone())),
        games => {
            let list = games
                .iter()
                .map(|game| format!("\n  {}: processId {}, port {}", game.program, game.process, game.port));
            Err(format!("several games are running, so give a `processId` or a `port`:{}", String::from_iter(list)))
        }
    }
}
