//! One client's time with a world: keeping its programs hooked, and stopping where it has asked.

use super::breakpoints::Breakpoints;
use super::files::Counting;
use super::library::Library;
use super::live::{Live, Recording};
use super::server::Client;
use super::stepping::{PAUSE, Step};
use super::targets::Trap;
use super::values::Typed;
use super::variables::Handle;
use super::view::View;
use crate::hooks::{Call, Listener, NativeCall, Sign, Table};
use crate::ir::{Occasion, Type};
use crate::limits::with_stack;
use cuewire_runtime::internal::supervision;
use cuewire_runtime::{Fault, Stage};
use serde_json::{Value, json};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::TryRecvError;

/// The protocol wants threads, and scripts have one.
pub(super) const THREAD: u32 = 1;

pub(super) struct Session {
    /// A frame or the queue is running. Scripts also run in a reload, when the world is in no state to be looked at.
    pub is_running: bool,
    pub is_over: bool,
    listener: Arc<dyn Listener>,
    libraries: Vec<Library>,
    desk: Desk,
}

/// What requests read and change.
pub(super) struct Desk {
    pub client: Client,
    pub counting: Counting,
    pub breakpoints: Breakpoints,
    pub stops_at_faults: bool,
    /// Frames wait while this is false.
    pub is_ready: bool,
    pub is_stopped: bool,
    pub step: Option<Step>,
    /// For `exceptionInfo`.
    pub fault: Option<Value>,
    /// What each `variablesReference` stands for, until the game goes on.
    pub handles: Vec<Handle>,
    pub texts: Vec<Arc<str>>,
    /// What a client has written as a `name`, for the world to learn once no script is running.
    pub names: Vec<String>,
    pub live: Option<Live>,
    pub recording: Recording,
}

impl Session {
    pub fn begin(client: Client, listener: Arc<dyn Listener>, holds_frames: bool, stage: &Stage) -> Session {
        let desk = Desk {
            counting: Counting::of(&client.dialect),
            step: (client.options["stopOnEntry"] == true).then(|| Step::anywhere("entry")),
            client,
            breakpoints: Breakpoints::default(),
            stops_at_faults: false,
            is_ready: !holds_frames,
            is_stopped: false,
            fault: None,
            handles: Vec::new(),
            texts: Vec::new(),
            names: Vec::new(),
            live: None,
            recording: Recording::default(),
        };
        let mut session = Session { is_running: false, is_over: false, listener, libraries: Vec::new(), desk };
        session.follow_programs(stage);
        session.desk.client.out.event("initialized", json!({}));
        session
    }

    pub fn end(&mut self) {
        self.is_over = true;
    }

    /// Gives the world its own code again. If there is no room to, the hooked code goes on, unheard.
    pub fn restore(mut self, stage: &Stage) {
        self.desk.teach_names(stage);
        self.desk.recording.finish(stage);
        self.desk.live.into_iter().for_each(|live| live.finish(stage));
        for (number, loaded) in supervision::programs(stage) {
            let hooked =
                self.libraries.iter().find(|library| library.debugged.is_some() && library.is(number, &loaded));
            hooked.into_iter().for_each(|library| _ = supervision::swap(stage, number, &library.own));
        }
    }

    pub fn before_running(&mut self, stage: &Stage) {
        if self.is_over {
            return;
        }
        self.follow_programs(stage);
        let view = View::new(stage, &[], &self.libraries);
        self.desk.step.iter_mut().for_each(|step| step.let_go_if_ended(&[], stage));
        self.is_over = self.desk.read_mail(&view).is_none();
        if !self.is_over && self.desk.step.as_ref().is_some_and(Step::is_pause) {
            self.is_over = self.desk.stop(&view, json!({"reason": PAUSE})).is_none();
        }
        self.desk.teach_names(stage);
        self.desk.live.iter_mut().for_each(|live| live.before_running(&self.libraries, stage));
        if let Err(why) = self.desk.recording.before_running(stage) {
            self.desk.client.out.output("important", &format!("the debugger cannot record the game: {why}"));
        }
        self.is_running = true;
    }

    pub fn hear(
        &mut self,
        sign: Sign,
        table: &Arc<Table>,
        native: Option<&NativeCall<'_>>,
        calls: &[Call],
        stage: &Stage,
    ) {
        if self.is_running && !self.is_over {
            self.desk.live.iter_mut().for_each(|live| live.hear(sign, table, native, calls, &self.libraries, stage));
            self.is_over = self.pass(sign, table, native, calls, stage).is_none();
            self.desk.live.iter().for_each(Live::go_on);
        }
    }

    pub fn print(&mut self, text: &str, line_ends: bool, calls: &[Call], stage: &Stage) {
        self.desk.live.iter_mut().for_each(|live| live.log.print(text, line_ends, calls, &self.libraries, stage));
    }

    pub fn fault(&mut self, fault: &Fault<'_>, calls: &[Call], stage: &Stage) {
        self.desk.live.iter_mut().for_each(|live| live.log.fault(fault, &self.libraries, stage));
        if self.is_running && !self.is_over && self.desk.stops_at_faults {
            let view = View::new(stage, calls, &self.libraries).at(fault.place, Some(fault.instance));
            let (kind, message) = (fault.kind.to_string(), fault.to_string());
            self.desk.fault = Some(json!({"exceptionId": kind, "description": message, "breakMode": "always"}));
            let stop = json!({"reason": "exception", "description": format!("Fault: {kind}"), "text": message});
            self.is_over = self.desk.stop(&view, stop).is_none();
            self.desk.live.iter().for_each(Live::go_on);
        }
    }

    /// `None` once the client has gone.
    fn pass(
        &mut self,
        sign: Sign,
        table: &Arc<Table>,
        native: Option<&NativeCall<'_>>,
        calls: &[Call],
        stage: &Stage,
    ) -> Option<()> {
        let (desk, libraries) = (&mut self.desk, &self.libraries);
        let Some(trap) = Trap::of(sign, table) else {
            desk.step.iter_mut().for_each(|step| step.let_go_if_ended(calls, stage));
            return Some(());
        };
        if desk.client.has_mail.load(Ordering::Relaxed) {
            desk.read_mail(&View::new(stage, &[], libraries))?;
        }
        let is_statement =
            matches!(sign, Sign::Mark(mark) if table.marks[mark as usize].occasion == Occasion::Statement);
        let step =
            desk.step.as_ref().filter(|step| is_statement && step.ends_here(calls, stage)).map(|step| step.reason);
        if step.is_none() && !desk.breakpoints.is_set(&trap) {
            return Some(());
        }
        let mut view = View::new(stage, calls, libraries);
        if let (Sign::Native { site, .. }, Some(native)) = (sign, native) {
            view = view.at(supervision::site(&table.manifest, site), native.instance(stage));
            let argument = |(name, ty, bytes): (&str, Type, Vec<u8>)| {
                Some((name.into(), Typed::new(&table.manifest.types, ty, &bytes, None)?))
            };
            view.frames[0].arguments = native.arguments().into_iter().filter_map(argument).collect();
        }
        let outcome = with_stack(|| desk.breakpoints.pass(&trap, &view));
        outcome.lines.iter().for_each(|line| desk.client.out.output("console", line));
        match (step, if outcome.is_by_name { "function breakpoint" } else { "breakpoint" }) {
            (_, reason) if !outcome.stopping.is_empty() => {
                desk.stop(&view, json!({"reason": reason, "hitBreakpointIds": outcome.stopping}))
            }
            (Some(reason), _) => desk.stop(&view, json!({"reason": reason})),
            (None, _) => (!desk.client.out.has_failed()).then_some(()),
        }
    }

    /// Hooks each program that the host has loaded or reloaded since the last frame.
    fn follow_programs(&mut self, stage: &Stage) {
        let (loaded, desk) = (supervision::programs(stage), &mut self.desk);
        if loaded.len() == self.libraries.len()
            && loaded.iter().zip(&self.libraries).all(|((number, program), library)| library.is(*number, program))
        {
            return;
        }
        let mut earlier = std::mem::take(&mut self.libraries);
        for (number, own) in loaded {
            if let Some(position) = earlier.iter().position(|library| library.is(number, &own)) {
                self.libraries.push(earlier.swap_remove(position));
            } else if let Err(why) = self.libraries.push_mut(Library { number, own, debugged: None }).hook(
                stage,
                self.listener.clone(),
                &mut desk.texts,
            ) {
                desk.client.out.output("important", &format!("one of the game's programs cannot be debugged: {why}"));
            }
        }
        desk.step.iter_mut().filter(|_| !earlier.is_empty()).for_each(Step::let_go);
        for report in desk.breakpoints.place(&self.libraries, desk.counting) {
            desk.client.out.event("breakpoint", json!({"reason": "changed", "breakpoint": report}));
        }
    }
}

impl Desk {
    fn teach_names(&mut self, stage: &Stage) {
        self.names.drain(..).for_each(|text| supervision::add_name(stage, &text));
    }

    /// Serves what has come, and waits for more while the game is to stand still. `None` once the client has gone.
    fn read_mail(&mut self, view: &View<'_>) -> Option<()> {
        self.client.has_mail.store(false, Ordering::SeqCst);
        while !self.client.out.has_failed() {
            let request = match self.client.inbox.try_recv() {
                Err(TryRecvError::Empty) if self.is_ready && !self.is_stopped => return Some(()),
                Err(_) => self.client.inbox.recv().ok()?,
                Ok(request) => request,
            };
            let was_stopped = self.is_stopped;
            with_stack(|| self.serve(&request, view));
            if was_stopped && !self.is_stopped {
                // What else has come is for the next stop.
                self.client.has_mail.store(true, Ordering::SeqCst);
                return Some(());
            }
        }
        None
    }

    fn stop(&mut self, view: &View<'_>, mut event: Value) -> Option<()> {
        (event["threadId"], event["allThreadsStopped"]) = (THREAD.into(), true.into());
        (self.is_stopped, self.step) = (true, None);
        // A stop is where a report is saved, or the game is killed.
        supervision::flush_recording(view.stage);
        self.client.out.event("stopped", event);
        let outcome = self.read_mail(view);
        (self.fault, self.handles) = (None, Vec::new());
        outcome
    }
}
