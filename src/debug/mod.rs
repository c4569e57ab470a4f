//! The debug service: the Debug Adapter Protocol on a loopback port, over a hooked build of a world's programs.
//!
//! Threads of its own only accept and read. Every request is served on the game's thread, before a frame or in a hook, so
//! the world needs no lock. While no client is attached, the world runs its own code.

mod breakpoints;
mod commands;
pub(crate) mod discovery;
mod evaluate;
mod files;
mod given;
mod library;
mod live;
mod names;
mod operations;
mod pins;
mod requests;
pub(crate) mod server;
mod session;
mod stepping;
mod targets;
mod terms;
mod values;
mod variables;
mod view;
pub(crate) mod wire;

use crate::compile::Error;
use crate::hooks::{self, Call, Listener, NativeCall, Sign, Table};
use cuewire_runtime::internal::supervision::{self, Notice};
use cuewire_runtime::{Stage, World};
use server::{Client, Server};
use session::Session;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex, TryLockError, Weak};

/// How [`start_debugging`] listens.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DebugOptions {
    /// The port on `127.0.0.1`; 0 for any that is free.
    pub port: u16,
    /// The next frame waits until a debugger has attached and set its breakpoints.
    pub waits_for_client: bool,
}

/// What a debugger attaches with. `cuewire dap` finds both by itself, if the same user runs it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DebugAddress {
    /// The port on `127.0.0.1`.
    pub port: u16,
    /// The secret that a client must give.
    pub token: String,
}

/// Lets a debugger attach to a world, for as long as that lives. `docs/debugging.md` has what it can then do.
///
/// ```no_run
/// # let mut world = cuewire::runtime::World::new(&Default::default(), ())?;
/// let address = cuewire::start_debugging(&mut world, &Default::default())?;
/// println!("debuggers attach at port {}", address.port);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn start_debugging(world: &mut World, options: &DebugOptions) -> Result<DebugAddress, Error> {
    if supervision::is_supervised(world) {
        return Err(Error("this world has a debug service already".into()));
    }
    let (server, arrivals) = Server::start(options.port).map_err(Error)?;
    let address = DebugAddress { port: server.port, token: server.token.clone() };
    let service = Arc::new_cyclic(|service: &Weak<Mutex<Service>>| {
        let (ear, is_waiting) = (Arc::new(Ear(service.clone())), options.waits_for_client);
        Mutex::new(Service { session: None, arrivals, ear, is_waiting, _server: server })
    });
    let notify = move |stage: &Stage, notice: Notice<'_>| {
        _ = catch_unwind(AssertUnwindSafe(|| unless_busy(&service, |service| service.notice(stage, notice))));
    };
    supervision::supervise(world, Box::new(notify));
    Ok(address)
}

struct Service {
    session: Option<Session>,
    arrivals: Receiver<Client>,
    ear: Arc<Ear>,
    is_waiting: bool,
    _server: Server,
}

/// The service holds the programs that hold this.
struct Ear(Weak<Mutex<Service>>);

/// What it does itself may run scripts, which must not stop.
fn unless_busy(service: &Mutex<Service>, work: impl FnOnce(&mut Service)) {
    match service.try_lock() {
        Ok(mut service) => work(&mut service),
        Err(TryLockError::WouldBlock) => {}
        // A bug has made it panic. Its client is dropped, and the game goes on.
        Err(TryLockError::Poisoned(poisoned)) => {
            poisoned.into_inner().session.iter_mut().for_each(Session::end);
            service.clear_poison();
        }
    }
}

impl Service {
    fn notice(&mut self, stage: &Stage, notice: Notice<'_>) {
        match (notice, &mut self.session) {
            (Notice::Running, _) => self.before_running(stage),
            (Notice::Ran, Some(session)) => session.is_running = false,
            (Notice::Fault(fault), Some(session)) => {
                hooks::with_calls(stage, |calls| session.fault(fault, calls, stage))
            }
            (Notice::Print(text, line_ends), Some(session)) => {
                hooks::with_calls(stage, |calls| session.print(text, line_ends, calls, stage))
            }
            (_, None) => {}
        }
    }

    fn before_running(&mut self, stage: &Stage) {
        loop {
            if let Some(session) = &mut self.session {
                session.before_running(stage);
            }
            match self.session.take_if(|session| session.is_over) {
                Some(session) => session.restore(stage),
                None if self.session.is_some() => return,
                None => {}
            }
            let waits = std::mem::take(&mut self.is_waiting);
            let Some(client) = (if waits { self.arrivals.recv().ok() } else { self.arrivals.try_recv().ok() }) else {
                return;
            };
            self.session = Some(Session::begin(client, self.ear.clone(), waits, stage));
        }
    }
}

impl Ear {
    fn tell(&self, sign: Sign, table: &Arc<Table>, native: Option<&NativeCall<'_>>, calls: &[Call], stage: &Stage) {
        let hear = |service: &mut Service| {
            service.session.iter_mut().for_each(|session| session.hear(sign, table, native, calls, stage))
        };
        self.0.upgrade().iter().for_each(|service| unless_busy(service, hear));
    }
}

impl Listener for Ear {
    fn hear(&self, sign: Sign, table: &Arc<Table>, calls: &[Call], stage: &Stage) {
        if matches!(sign, Sign::Mark(_) | Sign::Left) {
            self.tell(sign, table, None, calls, stage);
        }
    }

    fn hear_native(&self, sign: Sign, native: &NativeCall<'_>, calls: &[Call], stage: &Stage) {
        self.tell(sign, native.table, Some(native), calls, stage);
    }
}
