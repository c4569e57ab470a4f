//! `cuewire lsp`: the Language Server Protocol, on standard input and output.
//!
//! One thread reads messages, and another answers them in order. Nothing is checked until a request needs it or the
//! editor falls quiet, so a burst of keys costs one check.

mod client;
mod completion;
mod declarations;
mod diagnostics;
mod formatting;
mod index;
mod navigation;
mod outline;
mod program;
mod rename;
mod server;
mod surroundings;
mod text;
mod transport;
mod uri;
mod workspace;

use server::Server;
use std::io;
use std::sync::mpsc;
use std::time::Duration;

/// How long the editor must be quiet before errors are sent.
const PAUSE: Duration = Duration::from_millis(20);

/// Serves until the editor leaves. It is an error if that was not by `shutdown`.
pub(crate) fn serve() -> Result<(), String> {
    let (sender, messages) = mpsc::channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        std::iter::from_fn(|| transport::read(&mut input)).try_for_each(|message| sender.send(message))
    });
    let mut server = Server::default();
    while !server.has_exited {
        let message = match messages.recv_timeout(PAUSE) {
            Ok(message) => Some(message),
            Err(_) => {
                server.publish_diagnostics();
                send(&mut server)?;
                messages.recv().ok()
            }
        };
        let Some(message) = message else { break };
        server.receive(message);
        send(&mut server)?;
    }
    if server.is_shut_down { Ok(()) } else { Err("the editor left without asking the server to shut down".into()) }
}

fn send(server: &mut Server) -> Result<(), String> {
    let written =
        server.outbox.drain(..).try_for_each(|message| crate::debug::wire::write(&mut io::stdout().lock(), &message));
    written.map_err(|cause| format!("cannot write to the editor: {cause}"))
}
