//! Random behaviour trees, as text.

use super::forest::{Forest, Kind, Node, Number, Question, STYLES, Step};

const PRELUDE: &str = r#"
native query ask(question: int) -> int
native action act(label: int) -> bool
event Ping()
event Order(to_run: bool)
action type Style(input: int, ref out: int) -> bool
var stirs = 0
var style: Style
var items: list<int, 3>

fn stir() {
  stirs += 1
  let styles: [Style; 4] = [R0, R1, R2, none]
  style = styles[stirs / 2 % 4]
  items.clear()
  for i in 0..(stirs / 3 + 2) % 4 { items.push(stirs + 100 * i) }
}
fn say(verb: name, label: int, input: int, own: int, out: int) { print("{verb} {label}: {input} {own} {out}") }

script Poster {
  param what: int
  on Start { if what == 0 { emit Ping() } else { emit Order(what == 1) }; despawn }
}
script Main {
  on Tick { stir() }
  on Order(to_run) restart {
    var total = 0
    var runs = 0
    while to_run {
      let ok = wait OUTERMOST(runs, ref total)
      print("gives {ok} {total}")
      runs += 1
      wait frames(runs % 2)
    }
  }
}
"#;

/// With `is_edited`, lines and variables move, and there are more nodes that do nothing.
pub fn text(forest: &Forest, is_edited: bool) -> String {
    let mut text = PRELUDE.replace("OUTERMOST", &format!("R{}", forest.routines.len() - 1));
    if is_edited {
        text = text.replace("script Main {", "var _added = 1\nscript Main {\n  var _padding: [long; 3]");
    }
    for (number, routine) in forest.routines.iter().enumerate() {
        let (result, body) = match &routine.body.kind {
            Kind::Do(list) if routine.keyword != "tree" => (" -> bool", steps(list)),
            _ => ("", node(&routine.body, is_edited)),
        };
        let mark = if number < STYLES { " : Style" } else { "" };
        let body = block(["var own = input + 1".into(), body]);
        text += &format!("{} R{number}(input: int, ref out: int){result}{mark} {body}\n", routine.keyword);
    }
    text
}

fn block(lines: impl IntoIterator<Item = String>) -> String {
    format!("{{\n  {}\n}}", lines.into_iter().collect::<Vec<_>>().join("\n").replace('\n', "\n  "))
}

fn node(this: &Node, is_edited: bool) -> String {
    let mut children: Vec<String> = this.children.iter().map(|child| node(child, is_edited)).collect();
    let idle = match this.kind {
        Kind::Sequence | Kind::ReactiveSequence | Kind::MemorySequence => Some("succeed"),
        Kind::Selector | Kind::ReactiveSelector => Some("fail"),
        _ => None,
    };
    if let Some(idle) = idle.filter(|_| is_edited) {
        children.insert(0, idle.into());
        // A last child could be resumed at, so the new code might need a count that the old has no use for.
        children.extend((!matches!(this.kind, Kind::MemorySequence)).then(|| idle.into()));
    }
    let times = |count: &Option<Number>| count.map_or(String::new(), |count| format!("({})", number(count)));
    let head = match &this.kind {
        Kind::Check(question) => return format!("check {}", holds(*question)),
        Kind::Do(list) => return format!("do {}", block([steps(list)])),
        Kind::Wait(wait) => return step(wait).replace("wait", "do"),
        Kind::Call(Some(routine), output) => return format!("do R{routine}(own, ref {output})"),
        Kind::Call(None, output) => return format!("do style(own, ref {output})"),
        Kind::Succeed => return "succeed".into(),
        Kind::Fail => return "fail".into(),
        Kind::KeepRunning => return "keep_running".into(),
        Kind::RandomSelector(weights) => {
            for (child, weight) in children.iter_mut().zip(weights).filter(|(_, weight)| weight.is_some()) {
                *child = format!("weight{} {}", times(weight), block([child.clone()]));
            }
            this.kind.name().into()
        }
        Kind::Parallel(None, None) => "parallel".into(),
        Kind::Parallel(Some(successes), None) => format!("parallel(successes: {})", number(*successes)),
        Kind::Parallel(successes, Some(failures)) => {
            format!("parallel(successes: {}, failures: {})", successes.map_or("all".into(), number), number(*failures))
        }
        Kind::Match(question, arms) | Kind::ReactiveMatch(question, arms) => {
            for (child, values) in children.iter_mut().zip(arms) {
                let values: Vec<String> = values.iter().map(i32::to_string).collect();
                *child = format!("{} => {child}", if values.is_empty() { "_".into() } else { values.join(", ") });
            }
            format!("{} ask({})", this.kind.name(), question.0)
        }
        Kind::Repeat(count) | Kind::Retry(count) => format!("{}{}", this.kind.name(), times(count)),
        Kind::Timeout(time) | Kind::Cooldown(time) | Kind::Delay(time) => {
            format!("{}({})", this.kind.name(), seconds(*time))
        }
        Kind::For => "for input in items".into(),
        other => other.name().into(),
    };
    format!("{head} {}", block(children))
}

fn steps(list: &[Step]) -> String {
    list.iter().map(step).collect::<Vec<_>>().join("\n")
}

fn step(this: &Step) -> String {
    match this {
        Step::Mark(label) => format!("own += 1; out += 2; say(\"marks\", {label}, input, own, out)"),
        Step::Defer(label) => format!("defer {{ say(\"cleans\", {label}, input, own, out) }}"),
        Step::Stir => "stir()".into(),
        Step::Frames(count) => format!("wait frames({})", number(*count)),
        Step::Seconds(time) => format!("wait seconds({})", seconds(*time)),
        Step::Until(question) => format!("wait until {}", holds(*question)),
        Step::Event => "wait for Ping".into(),
        Step::Act(label) => format!("wait act({label})"),
        Step::Tracks { is_race, tracks } => {
            let tracks = block(tracks.iter().map(|track| format!("track {}", block([steps(track)]))));
            format!("{} {tracks}", if *is_race { "race" } else { "together" })
        }
        Step::Return(question) => format!("return {}", holds(*question)),
    }
}

fn holds(question: Question) -> String {
    format!("ask({}) >= 2", question.0)
}

fn number(this: Number) -> String {
    match this {
        Number::Fixed(value) => value.to_string(),
        Number::Asked(question) => format!("ask({})", question.0),
    }
}

fn seconds(tenths: Number) -> String {
    format!("double(0.1) * {}", number(tenths))
}

impl Kind {
    pub fn name(&self) -> &'static str {
        match self {
            Kind::Check(_) => "check",
            Kind::Do(_) => "do",
            Kind::Wait(Step::Act(_)) => "do act",
            Kind::Wait(_) => "do wait",
            Kind::Call(Some(_), _) => "do call",
            Kind::Call(None, _) => "do style",
            Kind::Succeed => "succeed",
            Kind::Fail => "fail",
            Kind::KeepRunning => "keep_running",
            Kind::Sequence => "sequence",
            Kind::Selector => "selector",
            Kind::ReactiveSequence => "reactive sequence",
            Kind::ReactiveSelector => "reactive selector",
            Kind::MemorySequence => "memory sequence",
            Kind::RandomSelector(_) => "random selector",
            Kind::Parallel(..) => "parallel",
            Kind::Match(..) => "match",
            Kind::ReactiveMatch(..) => "reactive match",
            Kind::Invert => "invert",
            Kind::AlwaysSucceed => "always_succeed",
            Kind::AlwaysFail => "always_fail",
            Kind::Repeat(_) => "repeat",
            Kind::Retry(_) => "retry",
            Kind::Timeout(_) => "timeout",
            Kind::Cooldown(_) => "cooldown",
            Kind::Delay(_) => "delay",
            Kind::Once => "once",
            Kind::For => "for",
        }
    }
}
