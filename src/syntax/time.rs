//! Parsing what takes time: waits, tracks, signals, `defer` and `go`.

use super::parser::{Parsed, Parser, Reported};
use crate::graph::{Data, DataId, Flow, FlowId, Policy, Word};
use crate::source::Origin;

impl Parser<'_> {
    pub(super) fn at_timed_statement(&self) -> bool {
        match self.spelling(0) {
            "wait" | "go" | "defer" => true,
            "together" | "race" | "background" => self.spelling(1) == "{",
            "signal" => self.is_name(1),
            _ => self.at_track(),
        }
    }

    pub(super) fn timed_statement(&mut self) -> Parsed<Flow> {
        let (start, keyword) = (self.here(), self.spelling(0));
        if keyword == "wait" {
            return self.wait();
        }
        self.advance();
        self.waits += u32::from(matches!(keyword, "together" | "race" | "background"));
        Ok(match keyword {
            "go" if !self.continues() => return Err(self.expected("a state's name")),
            "go" if self.spelling(0) == "to" && self.is_name(1) && !self.token(1).starts_line => {
                self.error("syntax", self.here(), "`go` takes no `to`").help("write `go` and the state's name");
                return Err(Reported);
            }
            "go" => Flow::Go(self.name("a state's name")?),
            "signal" => Flow::Signal(self.name("a signal's name")?),
            "defer" => Flow::Defer(self.block()?),
            "background" => Flow::Background(self.block()?),
            "track" => {
                self.error("syntax", start, "a `track` goes directly inside `together` or `race`")
                    .help("a track that nothing waits for is written `background { … }`");
                return Err(Reported);
            }
            _ => {
                let broken =
                    |parser: &mut Self, start: Origin| Some((None, parser.graph.add_flow(Flow::Broken(None), start)));
                Flow::Tracks { is_race: keyword == "race", tracks: self.braced(Self::track, broken)? }
            }
        })
    }

    /// An expression, or a `wait` for an action's result.
    pub(super) fn whole_value(&mut self) -> Parsed<DataId> {
        if self.spelling(0) != "wait" {
            return self.expression();
        }
        if self.at_wait_with_no_result() {
            let (origin, kind) = (self.here(), self.spelling(1));
            self.error("syntax", origin, format!("`wait {kind}` gives no value")).help("write it as a statement");
            return Err(Reported);
        }
        self.wait_for_action()
    }

    pub(super) fn misplaced_wait(&mut self, origin: Origin) -> Reported {
        self.error("syntax", origin, "a `wait` cannot be part of an expression")
            .help("keep its result first: `let result = wait …`");
        Reported
    }

    pub(super) fn policy(&mut self) -> Parsed<Option<(Policy, Origin)>> {
        let start = self.here();
        let policy = match () {
            _ if self.eat("ignore") => Policy::Ignore,
            _ if self.eat("restart") => Policy::Restart,
            _ if !self.eat("queue") => return Ok(None),
            _ if self.eat_inline("(") => Policy::Queue(self.enclosed(")")?),
            _ => return Err(self.expected("how many events it can hold, as in `queue(4)`")),
        };
        Ok(Some((policy, self.since(start))))
    }

    fn at_track(&self) -> bool {
        self.spelling(0) == "track" && (self.spelling(1) == "{" || self.is_name(1) && self.spelling(2) == "{")
    }

    fn track(&mut self) -> Parsed<(Option<Word>, FlowId)> {
        if !self.eat("track") {
            self.error("syntax", self.here(), "only tracks go directly inside `together` and `race`")
                .help("put this in a `track { … }`");
            return Err(Reported);
        }
        Ok((self.is_name(0).then(|| self.name("a name")).transpose()?, self.block()?))
    }

    fn at_wait_with_no_result(&self) -> bool {
        !self.token(1).starts_line
            && (matches!(self.spelling(1), "until" | "for") || self.spelling(1) == "signal" && self.is_name(2))
    }

    fn wait(&mut self) -> Parsed<Flow> {
        if !self.at_wait_with_no_result() {
            return self.wait_for_action().map(Flow::Call);
        }
        let kind = self.spelling(1);
        self.at += 2;
        self.waits += 1;
        Ok(match kind {
            "until" if !self.continues() => return Err(self.expected("a condition")),
            "until" => Flow::WaitUntil(self.expression()?),
            "signal" => Flow::WaitSignal(self.name("a signal's name")?),
            _ if self.spelling(0) == "signal" && self.is_name(1) && !self.token(1).starts_line => {
                self.error("syntax", self.here(), "`wait for` is for events").help("write `wait signal` and its name");
                return Err(Reported);
            }
            _ => {
                let (event, mut listener) = self.event_and_fields()?;
                listener.filter = self.filter()?;
                Flow::WaitFor(event, listener)
            }
        })
    }

    fn wait_for_action(&mut self) -> Parsed<DataId> {
        let start = self.here();
        self.advance();
        self.waits += 1;
        let has_more = self.continues() && !matches!(self.spelling(0), ";" | "}");
        let (first, call) = (self.here(), has_more.then(|| self.expression()).transpose()?);
        let call = match call.map(|call| (call, &self.graph[call].kind)) {
            Some((action, _)) if self.continues() && self.spelling(0) == "(" => {
                let args = self.optional_arguments()?;
                self.node(Data::Run { action, args }, first)?
            }
            Some((call, Data::Call { .. })) => call,
            Some((_, Data::Binary(_, left, _))) if matches!(self.graph[*left].kind, Data::Call { .. }) => {
                return Err(self.misplaced_wait(start));
            }
            _ => {
                self.error("syntax", start, "`wait` needs to know what to wait for").help(
                    "write `wait seconds(1.5)`, `wait frames(3)`, `wait until …`, `wait for Event` or `wait action(…)`",
                );
                return Err(Reported);
            }
        };
        self.node(Data::Wait(call), start)
    }
}
