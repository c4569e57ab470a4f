use crate::client::Client;
use crate::common::running::Running;
use crate::common::world::{Log, compile};
use crate::common::{CUEWIRE, run};
use cuewire::runtime::{Config, Object, World};
use cuewire::{DebugOptions, start_debugging};
use serde_json::json;
use std::fs;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::channel;

const COUNTER: &str = "
event Shout(word: string)
script Main {
  var count = 0
  on Tick {
    count += 1 // tick
    if count % 10 == 0 { print(\"count {count}\") }
  }
  on Shout(word) { print(word) }
}";

const LIVE: [&str; 6] = ["run", "main.cw", "--debug", "--watch", "--dt", "0.005"];

/// `cuewire run --debug`, with its port and token.
fn game() -> (Running, u16, String, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("main.cw"), COUNTER).unwrap();
    let mut game = Running::of(
        Command::new(CUEWIRE).current_dir(&folder).args(LIVE).env("CUEWIRE_DEBUG_DIR", folder.path().join("games")),
    );
    game.says("waiting for a debugger");
    let words = Vec::from_iter(game.seen.last().unwrap().split([' ', ',']));
    let (port, token) = (words[6].parse().unwrap(), words.last().unwrap().to_string());
    (game, port, token, folder)
}

fn connect(port: u16) -> (Client, TcpStream) {
    let stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    (Client::over(stream.try_clone().unwrap(), stream.try_clone().unwrap(), COUNTER), stream)
}

fn initialised(port: u16) -> (Client, TcpStream) {
    let (mut client, stream) = connect(port);
    client.ask("initialize", json!({"adapterID": "cuewire"}));
    (client, stream)
}

#[test]
fn only_one_client_with_the_token_gets_in() {
    let (_game, port, token, _folder) = game();
    for arguments in [json!({}), json!({"token": ""}), json!({"token": token[1..]}), json!({"token": "0".repeat(32)})] {
        let (mut client, _) = initialised(port);
        assert_eq!(client.refusal("attach", arguments), "that is not this game's `token`");
        assert_eq!(client.next(), None);
    }
    assert!(
        initialised(port)
            .0
            .refusal("evaluate", json!({"expression": "1", "token": token}))
            .contains("must be `attach`")
    );
    for bytes in
        [&b"POST / HTTP/1.1\r\nContent-Length: 2\r\n\r\n{}"[..], b"Content-Length: 99999999999\r\n\r\n", b"\xff\n"]
    {
        let (mut client, _) = connect(port);
        client.send_bytes(bytes);
        assert_eq!(client.next(), None);
    }
    let (mut first, _) = initialised(port);
    first.ask("attach", json!({"token": token}));
    assert_eq!(
        initialised(port).0.refusal("attach", json!({"token": token})),
        "another debugger is attached to this game"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn it_listens_on_loopback_alone_and_only_its_user_can_read_the_token() {
    use std::os::unix::fs::PermissionsExt;
    let (_game, port, _, folder) = game();
    let sockets = fs::read_to_string("/proc/net/tcp").unwrap();
    let listening =
        sockets.lines().map(|line| Vec::from_iter(line.split_whitespace())).filter(|fields| fields[3] == "0A");
    let own =
        Vec::from_iter(listening.map(|fields| fields[1]).filter(|address| address.ends_with(&format!(":{port:04X}"))));
    assert_eq!(own, [format!("0100007F:{port:04X}")]);
    let listing = fs::read_dir(folder.path().join("games")).unwrap().next().unwrap().unwrap();
    assert_eq!(listing.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_client_that_vanishes_resumes_the_game_and_another_can_come() {
    let (mut game, port, token, _folder) = game();
    let (mut client, stream) = initialised(port);
    client.ask("attach", json!({"token": token}));
    client.event("initialized");
    client.break_on("on Tick");
    client.go("configurationDone");
    stream.shutdown(Shutdown::Both).unwrap();
    game.says("count 20");

    let (mut client, _) = initialised(port);
    client.ask("attach", json!({"token": token}));
    client.event("initialized");
    client.go("pause");
    assert_eq!(client.stack().len(), 1);
    assert_eq!(client.evaluate("Main(@main).count = 5000"), "5000");
    client.evaluate("emit Shout(\"hello\")");
    client.ask("disconnect", json!({}));
    game.says("hello");
    game.says("count 5010");
    assert_eq!(game.interrupt(), Some(0));
}

#[test]
fn the_adapter_finds_the_game_by_itself_and_tells_of_its_end() {
    let (game, port, _, folder) = game();
    let games = folder.path().join("games");
    let mut client = Client::adapter(COUNTER, &games);
    assert!(client.refusal("attach", json!({"processId": 1})).starts_with("no such game"));
    let mut second = Another::new(folder.path());
    let several = loop {
        let why = client.refusal("attach", json!({"processId": second.0.id(), "port": port}));
        if fs::read_dir(&games).unwrap().filter(|entry| entry.as_ref().unwrap().path().extension().is_some()).count()
            == 2
        {
            assert!(why.starts_with("no such game"));
            break client.refusal("attach", json!({}));
        }
    };
    assert!(
        several.contains(&format!("port {port}")) && several.contains(&format!("processId {}", second.0.id())),
        "{several}"
    );
    second.0.kill().and_then(|()| second.0.wait()).unwrap();

    client.ask("attach", json!({}));
    client.event("initialized");
    assert_eq!(fs::read_dir(&games).unwrap().count(), 1);
    let breakpoints = json!([{"line": client.line("tick")}]);
    client
        .ask("setBreakpoints", json!({"source": {"path": folder.path().join("main.cw")}, "breakpoints": breakpoints}));
    assert_eq!(client.go("configurationDone"), "tick");
    drop(game);
    client.event("terminated");
}

struct Another(Child);

impl Another {
    fn new(folder: &Path) -> Another {
        let mut command = Command::new(CUEWIRE);
        Another(
            command
                .current_dir(folder)
                .args(LIVE)
                .env("CUEWIRE_DEBUG_DIR", folder.join("games"))
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        )
    }
}

impl Drop for Another {
    fn drop(&mut self) {
        _ = self.0.kill();
    }
}

#[test]
fn a_built_library_has_no_hooks() {
    let ran = run(Command::new(CUEWIRE).args(["run", "--debug", "tests/frozen/abi-1.so"]));
    assert!(ran.status == 2 && ran.stderr.contains("no built library"), "{}", ran.stderr);
}

#[test]
fn a_rust_host_is_debugged_until_its_world_goes_and_its_snapshots_fit_either_build() {
    let log = Log::default();
    let (mut world, mut options) = (World::new(&Config::default(), log.clone()).unwrap(), DebugOptions::default());
    world.load(&compile(COUNTER).jit().unwrap()).unwrap();
    world.spawn("Main", Object::NONE, &[]).unwrap();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    options.port = taken.local_addr().unwrap().port();
    assert!(start_debugging(&mut world, &options).unwrap_err().to_string().starts_with("cannot listen on port"));
    let address = start_debugging(&mut world, &DebugOptions::default()).unwrap();
    assert!(start_debugging(&mut world, &DebugOptions::default()).unwrap_err().to_string().contains("already"));
    world.frame(0.1).unwrap();
    let mut before = vec![0; world.snapshot_size()];
    world.snapshot(&mut before).unwrap();

    let (port, token) = (address.port, address.token);
    let (stopped, has_stopped) = channel();
    let client = std::thread::spawn(move || {
        let (mut client, _) = initialised(port);
        client.ask("attach", json!({"token": token}));
        client.event("initialized");
        client.go("pause");
        stopped.send(()).unwrap();
        client.ask("continue", json!({"threadId": 1}));
        client.event("terminated");
    });
    while has_stopped.try_recv().is_err() && !client.is_finished() {
        world.frame(0.1).unwrap();
    }
    world.restore(&before, |_| {}).unwrap();
    log.take();
    (0..9).for_each(|_| world.frame(0.1).unwrap());
    assert_eq!(log.take(), ["count 10"]);
    drop(world);
    client.join().unwrap();
}
