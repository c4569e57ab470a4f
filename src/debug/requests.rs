//! Answering each request of the protocol.

use super::commands::Command;
use super::evaluate::{Expression, evaluate};
use super::files::Wanted;
use super::live::spot_at;
use super::session::{Desk, THREAD};
use super::stepping::{PAUSE, Step};
use super::view::View;
use super::wire::Request;
use serde_json::{Value, json};

impl Desk {
    pub(super) fn serve(&mut self, request: &Request, view: &View<'_>) {
        let outcome = self.answer(request, view);
        self.names.append(&mut view.names_written.take());
        self.client.out.respond(request, outcome);
    }

    fn answer(&mut self, request: &Request, view: &View<'_>) -> Result<Value, String> {
        let list = |name: &str| request.arguments[name].as_array().map_or(&[][..], Vec::as_slice);
        let frame = || request.number("frameId").map(|id| id.wrapping_sub(1));
        match request.command.as_str() {
            "setBreakpoints" | "setFunctionBreakpoints" => {
                let file = (request.command == "setBreakpoints")
                    .then(|| Wanted::of(&request.arguments["source"]))
                    .transpose()?;
                return Ok(
                    json!({"breakpoints": self.breakpoints.set(file, list("breakpoints"), view.libraries, self.counting)}),
                );
            }
            "setExceptionBreakpoints" => self.stops_at_faults = list("filters").iter().any(|filter| filter == "faults"),
            "configurationDone" => self.is_ready = true,
            "threads" => return Ok(json!({"threads": [{"id": THREAD, "name": "scripts"}]})),
            "source" => {
                let reference = request.arguments["source"]["sourceReference"].as_u64().map(|number| number as usize);
                let text = reference
                    .or(request.number("sourceReference"))
                    .and_then(|number| self.texts.get(number.wrapping_sub(1)));
                return Ok(json!({"content": **text.ok_or("there is no source of that reference")?}));
            }
            "pause" if self.is_stopped => {}
            "pause" => self.step = Some(Step::anywhere(PAUSE)),
            "continue" => {
                (self.is_stopped, self.step) = (false, None);
                return Ok(json!({"allThreadsContinued": true}));
            }
            "live" => return self.live.get_or_insert_default().answer(request, view),
            "record" => self.recording.ask_for(request.text("path")?)?,
            "evaluate" => return self.evaluate(request, view, frame()),
            "setExpression" => {
                let place = evaluate(request.text("expression")?, view, frame())?;
                return self.set(&place, &Expression::parse(request.text("value")?)?, view, frame());
            }
            "next" | "stepIn" | "stepOut" | "stackTrace" | "scopes" | "variables" | "setVariable" | "exceptionInfo"
            | "pins"
                if !self.is_stopped =>
            {
                return Err("notStopped".into());
            }
            "next" => self.take_step(view, 0),
            "stepIn" => self.take_step(view, isize::MAX),
            "stepOut" => self.take_step(view, -1),
            "stackTrace" => return Ok(self.stack_trace(request, view)),
            "scopes" => return self.scopes(view, frame()),
            "pins" => return super::pins::with_values(view, frame().ok_or("`pins` needs a `frameId`")?),
            "variables" => return self.variables(request, view),
            "setVariable" => return self.set_variable(request, view),
            "exceptionInfo" => return self.fault.clone().ok_or("it has not stopped at a fault".into()),
            other => return Err(format!("`{other}` is not a request that this debugger takes")),
        }
        Ok(json!({}))
    }

    fn take_step(&mut self, view: &View<'_>, levels: isize) {
        (self.is_stopped, self.step) = (false, Some(Step::from(view.calls, view.stage, levels)));
    }

    fn stack_trace(&self, request: &Request, view: &View<'_>) -> Value {
        let frames = (1..).zip(&view.frames).map(|(id, frame)| match frame.place {
            Some((debugged, file, position)) => {
                let (line, column) = self.counting.to_client(&debugged.table().sources.files[file], position);
                let at = frame.level.map(|(level, ..)| level.origin).filter(|origin| origin.file as usize == file);
                json!({"id": id, "name": view.title(frame), "source": debugged.files[file].source, "line": line, "column": column,
                    "at": at.map(|origin| spot_at(debugged, origin))})
            }
            None => json!({"id": id, "name": view.title(frame), "line": 0, "column": 0}),
        });
        let count = request.number("levels").filter(|&count| count > 0).unwrap_or(usize::MAX);
        let frames = Vec::from_iter(frames.skip(request.number("startFrame").unwrap_or(0)).take(count));
        json!({"stackFrames": frames, "totalFrames": view.frames.len()})
    }

    /// Only the console changes anything, since a watch is evaluated at every stop.
    fn evaluate(&mut self, request: &Request, view: &View<'_>, frame: Option<usize>) -> Result<Value, String> {
        let text = request.text("expression")?;
        let command =
            Some(text).filter(|_| request.arguments["context"].as_str().is_none_or(|context| context == "repl"));
        let result = match command.and_then(Command::parse).transpose()? {
            Some(command) => command.obey(view, frame)?,
            None => evaluate(text, view, frame)?,
        };
        let mut answer = self.describe(result, view)?;
        answer["result"] = answer.as_object_mut().and_then(|fields| fields.remove("value")).unwrap_or_default();
        Ok(answer)
    }
}
