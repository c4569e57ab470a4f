//! A scenario: all that the host does to a program, as data.

use super::datum::{Datum, Fields, arguments};
use crate::syntax::written_reference;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    pub budget: u64,
    pub seed: u64,
    pub dt: f64,
    /// With none, the world has the headless host's limits.
    pub limits: Option<Limits>,
    pub steps: Vec<Step>,
    /// What each native answers, in turn and round again. One with none runs its body, or gives its zero value.
    pub replies: BTreeMap<String, Vec<Reply>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Limits {
    pub queue_entries: u32,
    pub max_instances: u32,
    pub max_depth: u32,
    pub storm_entries: u32,
    pub starts_per_frame: u32,
}

/// Objects go by path, and instances by the `number` of their spawn. A step about something that is gone does nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Step {
    Spawn {
        number: u32,
        script: String,
        on: String,
        params: Fields,
        is_urgent: bool,
    },
    Post {
        event: String,
        to: Option<String>,
        fields: Fields,
    },
    Set {
        instance: u32,
        name: String,
        value: Datum,
    },
    Despawn {
        instance: u32,
    },
    Destroy {
        path: String,
    },
    /// Makes a new object at the path of a destroyed one.
    Add {
        path: String,
    },
    /// Finishes the action that was started this many before the latest, even if it is over.
    Finish {
        back: u32,
    },
    StartScene {
        name: String,
    },
    RunQueue,
    Frame,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reply {
    pub result: Option<Datum>,
    /// What it writes to its `ref` parameters.
    pub refs: Fields,
    pub twist: Option<Twist>,
    pub ending: Ending,
}

/// When a native action is finished.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Ending {
    /// As the headless host does it, with that host's result.
    #[default]
    InAFrame,
    AtOnce,
    AtAStep,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Twist {
    Fails,
    /// Writes bytes that may be no value of their type.
    GivesGarbage,
    /// Does this from inside the call, and again if it is an action that gets cancelled.
    Also(Step),
}

impl Scenario {
    /// What `cuewire run --frames` does.
    pub fn headless(&self, script: &str, frames: usize) -> Scenario {
        let main =
            Step::Spawn { number: 0, script: script.into(), on: "main".into(), params: Vec::new(), is_urgent: true };
        let steps = std::iter::once(main).chain(vec![Step::Frame; frames]).collect();
        Scenario { limits: None, steps, replies: BTreeMap::new(), ..*self }
    }

    pub fn frames(&self) -> usize {
        self.steps.iter().filter(|step| **step == Step::Frame).count()
    }

    /// The steps and replies, one to a line.
    pub fn describe(&self) -> Vec<String> {
        let runs = self.steps.chunk_by(|one, next| *one == Step::Frame && *next == Step::Frame);
        let replies = self
            .replies
            .iter()
            .flat_map(|(native, replies)| replies.iter().map(move |reply| format!("`{native}` {reply}")));
        runs.map(|run| if run.len() > 1 { format!("run {} frames", run.len()) } else { run[0].to_string() })
            .chain(replies)
            .collect()
    }
}

impl fmt::Display for Step {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Step::Spawn { number, script, on, params, is_urgent } => {
                let on = if on.is_empty() { String::new() } else { format!(" on {}", written_reference(on)) };
                let urgency = if *is_urgent { "" } else { ", not urgent" };
                write!(out, "spawn {script}({}){on}  // instance {number}{urgency}", arguments(params))
            }
            Step::Post { event, to, fields } => {
                let to = to.as_ref().map(|to| format!(" to {}", written_reference(to)));
                write!(out, "emit {event}({}){}", arguments(fields), to.unwrap_or_default())
            }
            Step::Set { instance, name, value } => {
                write!(out, "set {name} of instance {instance} to {}", value.source())
            }
            Step::Despawn { instance } => write!(out, "despawn instance {instance}"),
            Step::Destroy { path } => write!(out, "destroy {}", written_reference(path)),
            Step::Add { path } => write!(out, "add {}", written_reference(path)),
            Step::Finish { back } => write!(out, "finish the action that was started {back} before the latest"),
            Step::StartScene { name } => write!(out, "start the scene {name}"),
            Step::RunQueue => out.write_str("run the queue"),
            Step::Frame => out.write_str("run a frame"),
        }
    }
}

impl fmt::Display for Reply {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "gives {}", self.result.as_ref().map_or("nothing".into(), Datum::source))?;
        out.write_str(match self.ending {
            Ending::InAFrame => "",
            Ending::AtOnce => " at once",
            Ending::AtAStep => " when a step finishes it",
        })?;
        if !self.refs.is_empty() {
            write!(out, ", and writes {}", arguments(&self.refs))?;
        }
        match &self.twist {
            Some(Twist::Fails) => out.write_str(", and fails"),
            Some(Twist::GivesGarbage) => out.write_str(", overwritten with garbage"),
            Some(Twist::Also(step)) => write!(out, ", and does: {step}"),
            None => Ok(()),
        }
    }
}
