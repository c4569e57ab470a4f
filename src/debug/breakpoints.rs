//! What a client has asked to stop at, and the marks and natives that this means.

use super::evaluate::Expression;
use super::files::{Counting, Wanted};
use super::library::{Debugged, Library};
use super::view::View;
use crate::document;
use crate::hooks::{Sign, Table};
use crate::ir::{Mark, Occasion};
use crate::syntax::quoted;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::sync::Arc;

#[derive(Default)]
pub(super) struct Breakpoints {
    all: Vec<Breakpoint>,
    made: u64,
    /// Positions in `all`.
    traps: HashMap<Trap, Vec<usize>>,
}

/// With the address of its table.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Trap {
    Mark(usize, u32),
    Native(usize, u32),
}

pub(super) enum Target {
    /// In the client's counting.
    Line(Wanted, (u32, u32)),
    Name(String),
}

struct Breakpoint {
    id: u64,
    target: Target,
    /// Or what is wrong with them.
    terms: Result<Terms, String>,
    hits: u64,
    /// What the client was last told of it.
    report: Value,
}

struct Terms {
    condition: Option<Expression>,
    count: Option<(fn(&u64, &u64) -> bool, u64)>,
    /// Written in place of a stop.
    log: Option<Expression>,
}

/// What comes of the breakpoints at one place.
#[derive(Default)]
pub(super) struct Outcome {
    pub stopping: Vec<u64>,
    pub is_by_name: bool,
    pub lines: Vec<String>,
}

impl Trap {
    pub fn of(sign: Sign, table: &Arc<Table>) -> Option<Trap> {
        match sign {
            Sign::Mark(mark) => Some(Trap::Mark(Arc::as_ptr(table).addr(), mark)),
            Sign::Native { native, .. } => Some(Trap::Native(Arc::as_ptr(table).addr(), native)),
            _ => None,
        }
    }
}

impl Breakpoints {
    /// Replaces those of a file, or with `None` those by name, and gives the report of each.
    pub fn set(
        &mut self,
        file: Option<Wanted>,
        given: &[Value],
        libraries: &[Library],
        counting: Counting,
    ) -> Vec<Value> {
        self.all.retain(|old| match &old.target {
            Target::Line(its, _) => file.as_ref() != Some(its),
            Target::Name(_) => file.is_some(),
        });
        let kept = self.all.len();
        for given in given {
            let number = |name: &str| given[name].as_u64().unwrap_or(0).min(u32::MAX.into()) as u32;
            let by_name = || Target::Name(given["name"].as_str().unwrap_or_default().trim().into());
            let target =
                file.clone().map_or_else(by_name, |file| Target::Line(file, (number("line"), number("column"))));
            self.made += 1;
            self.all.push(Breakpoint { id: self.made, target, terms: Terms::of(given), hits: 0, report: Value::Null });
        }
        self.place(libraries, counting);
        self.all[kept..].iter().map(|new| new.report.clone()).collect()
    }

    /// Finds them all in the programs as they are now, and gives the reports that have changed.
    pub fn place(&mut self, libraries: &[Library], counting: Counting) -> Vec<Value> {
        let mut changed = Vec::new();
        self.traps.clear();
        for (position, breakpoint) in self.all.iter_mut().enumerate() {
            let found = breakpoint.terms.as_ref().map_err(String::clone).and_then(|_| match &breakpoint.target {
                Target::Line(file, at) => at_line(file, *at, libraries, counting),
                Target::Name(name) => by_name(name, libraries),
            });
            let mut report = match found {
                Ok((traps, report)) => {
                    traps.into_iter().for_each(|trap| self.traps.entry(trap).or_default().push(position));
                    report
                }
                Err(why) => json!({"verified": false, "message": why}),
            };
            report["id"] = breakpoint.id.into();
            changed.extend((report != breakpoint.report).then(|| report.clone()));
            breakpoint.report = report;
        }
        changed
    }

    pub fn is_set(&self, trap: &Trap) -> bool {
        self.traps.contains_key(trap)
    }

    /// A condition that cannot be worked out stops, and says why.
    pub fn pass(&mut self, trap: &Trap, view: &View<'_>) -> Outcome {
        let mut outcome = Outcome::default();
        for &position in self.traps.get(trap).into_iter().flatten() {
            let Breakpoint { id, target, terms: Ok(terms), hits, .. } = &mut self.all[position] else { continue };
            match terms.condition.as_ref().map_or(Ok(true), |condition| condition.holds(view)) {
                Ok(false) => continue,
                Ok(true) => *hits += 1,
                Err(why) => {
                    outcome.lines.push(format!("in the breakpoint's condition, {why}"));
                    outcome.stopping.push(*id);
                    continue;
                }
            }
            match &terms.log {
                _ if terms.count.is_some_and(|(test, count)| !test(hits, &count)) => {}
                Some(log) => {
                    outcome.lines.push(log.text(view).unwrap_or_else(|why| format!("in the log message, {why}")))
                }
                None => {
                    outcome.stopping.push(*id);
                    outcome.is_by_name = matches!(target, Target::Name(_));
                }
            }
        }
        outcome
    }
}

impl Terms {
    fn of(given: &Value) -> Result<Terms, String> {
        let text = |name: &str| given[name].as_str().map(str::trim).filter(|text| !text.is_empty());
        Ok(Terms {
            condition: text("condition")
                .map(Expression::parse)
                .transpose()
                .map_err(|why| format!("in the condition, {why}"))?,
            count: text("hitCondition").map(count).transpose()?,
            log: text("logMessage").map(log).transpose().map_err(|why| format!("in the log message, {why}"))?,
        })
    }
}

/// As the inside of a string, where only what is in braces has a meaning.
fn log(message: &str) -> Result<Expression, String> {
    let escaped = |plain: &str| {
        quoted(plain).strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or_default().to_owned()
    };
    let part = |part: &str| {
        part.split_once('{').map_or_else(|| escaped(part), |(plain, value)| format!("{}{{{value}", escaped(plain)))
    };
    Expression::parse(&format!("\"{}\"", String::from_iter(message.split_inclusive('}').map(part))))
}

fn count(text: &str) -> Result<(fn(&u64, &u64) -> bool, u64), String> {
    let (sign, number) = text.split_at(text.find(|next: char| next.is_ascii_digit()).unwrap_or(0));
    let test: Option<fn(&u64, &u64) -> bool> = match sign.trim() {
        "" | "=" | "==" => Some(u64::eq),
        ">" => Some(u64::gt),
        ">=" => Some(u64::ge),
        "<" => Some(u64::lt),
        "<=" => Some(u64::le),
        "%" => Some(|hits, every| hits.is_multiple_of(*every)),
        _ => None,
    };
    test.zip(number.parse().ok())
        .ok_or_else(|| "a hit count is a number, perhaps after `>`, `>=`, `<`, `<=` or `%`".into())
}

fn stops(table: &Table) -> impl Iterator<Item = (u32, &Mark)> {
    (0..).zip(&table.marks).filter(|(_, mark)| matches!(mark.occasion, Occasion::Start | Occasion::Statement))
}

/// In text, the first statement from there on. In a graph, the node whose entry the line is in.
fn at_line(
    wanted: &Wanted,
    at: (u32, u32),
    libraries: &[Library],
    counting: Counting,
) -> Result<(Vec<Trap>, Value), String> {
    let (mut traps, mut report) = (Vec::new(), Err("this file is in no program that the game has loaded".to_owned()));
    for debugged in Debugged::all(libraries) {
        let (table, Some(index)) = (debugged.table(), debugged.files.iter().position(|file| file.is(wanted))) else {
            continue;
        };
        let (file, text) = (&debugged.files[index], &table.sources.files[index]);
        let marks = stops(table)
            .map(|(number, mark)| (number, mark.levels[0].origin))
            .filter(|(_, origin)| origin.file == index as u32);
        let places = Vec::from_iter(
            marks.map(|(number, origin)| (number, counting.to_client(text, table.sources.position(origin)))),
        );
        let is_near = |place: &(u32, u32)| *place >= at && (text.graph.is_none() || place.0 == at.0);
        let Some(first) = places.iter().map(|&(_, place)| place).filter(is_near).min() else {
            report = report.map_err(|_| {
                if text.graph.is_some() { "no node that runs starts on this line" } else { "nothing runs from here on" }
                    .into()
            });
            continue;
        };
        traps.extend(
            places
                .iter()
                .filter(|&&(_, place)| place == first)
                .filter_map(|&(mark, _)| Trap::of(Sign::Mark(mark), table)),
        );
        let mut found = json!({"verified": true, "line": first.0, "column": first.1});
        if !file.is_as_on_disk && matches!(wanted, Wanted::Path(_)) {
            found["message"] = "the game runs another version of this file".into();
        }
        report = Ok(found);
    }
    report.map(|report| (traps, report))
}

fn by_name(name: &str, libraries: &[Library]) -> Result<(Vec<Trap>, Value), String> {
    let mut traps = Vec::new();
    for table in Debugged::all(libraries).map(Debugged::table) {
        let natives = (0..).zip(&table.manifest.natives).filter(|(_, native)| native.name == name);
        let natives = Vec::from_iter(natives.map(|(native, _)| Sign::Native { native, site: 0 }));
        // A native's own body would stop a second time.
        let is_meant =
            |mark: &Mark| is_named(mark, name, table) && (natives.is_empty() || *mark.levels[0].routine.name != *name);
        let marks = stops(table).filter(|(_, mark)| is_meant(mark)).map(|(number, _)| Sign::Mark(number));
        traps.extend(natives.iter().copied().chain(marks).filter_map(|sign| Trap::of(sign, table)));
    }
    let forms = "a native, function, action or tree, `on EVENT`, `embed PATH`, `node ID` or `type NODE_TYPE`";
    if traps.is_empty() {
        Err(format!("nothing that runs is `{name}`; give {forms}"))
    } else {
        Ok((traps, json!({"verified": true})))
    }
}

fn is_named(mark: &Mark, wanted: &str, table: &Table) -> bool {
    let (level, is_start) = (&mark.levels[0], mark.occasion == Occasion::Start);
    let (node, (owner, own)) =
        (table.sources.blamed(level.origin), level.routine.name.split_once(": ").unwrap_or(("", &level.routine.name)));
    match wanted.split_once(' ').map(|(form, rest)| (form, rest.trim())) {
        Some(("node", id)) => node.is_some_and(|node| node.node == id),
        Some(("type", kind)) => match node {
            Some(node) => document::text(&node.document.nodes[node.node], "type") == Some(kind),
            None => {
                !is_start
                    && table.sources.text(level.origin).split(|next| !unicode_ident::is_xid_continue(next)).next()
                        == Some(kind)
            }
        },
        Some(("embed", path)) => {
            let is_inside =
                |its: &str| its.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
            is_start && owner.split_once('.').is_some_and(|(_, embeds)| is_inside(embeds) || is_inside(owner))
        }
        _ => {
            let wanted =
                wanted.strip_prefix(owner).and_then(|rest| rest.strip_prefix(['.', ':'])).map_or(wanted, str::trim);
            is_start && own.strip_prefix(wanted).is_some_and(|rest| rest.is_empty() || rest.starts_with(" in "))
        }
    }
}
