//! For each handler, which conditions of its `where` are batched, and why any other is not.

use crate::ir::{Action, Expr, Handler, Hazard, Op, Program, Type};
use crate::opt::filter::{MAX_KEYS, Obstacle, Outcome};
use crate::source::{Origin, Sources};

pub(super) fn filters(program: &Program, sources: &Sources) -> String {
    let mut text = String::new();
    for handler in program.scripts.iter().flat_map(|script| &script.handlers) {
        // The handlers that the compiler adds for `Start` and `Stop` take no event.
        let Some(function) = Some(program.function(handler.function)).filter(|function| function.param_count > 0)
        else {
            continue;
        };
        text += &format!(
            "{}  ({}:{})\n",
            function.name,
            sources.file(function.origin).name,
            sources.position(function.origin).0
        );
        text.extend(conditions(program, handler, sources).into_iter().map(|line| format!("  {line}\n")));
        text += "\n";
    }
    text
}

fn conditions(program: &Program, handler: &Handler, sources: &Sources) -> Vec<String> {
    let is_broadcast = program.manifest.events[handler.event as usize].kind.is_broadcast();
    let function = program.function(handler.function);
    let is_plain = function.steps().next().is_none_or(|step| !matches!(step.kind, Action::Attempt(_)));
    let Some(filter) = function.filter.as_ref().or(handler.opening.first()) else {
        return vec![format!(
            "no `where`: it runs for {}",
            if is_broadcast { "every instance" } else { "the one instance that hears this event" }
        )];
    };
    if !is_broadcast {
        return vec![
            match filter.origin == function.origin {
                true => "guard    its state, its waits and its `where`".into(),
                false => format!("guard    {}", quote(filter.origin, sources)),
            },
            "           only one instance hears this event, so there is nothing to batch".into(),
        ];
    }
    let mut lines = Vec::new();
    for verdict in &handler.plan.verdicts {
        let (kind, obstacle) = match verdict.outcome {
            Outcome::Once => ("once", None),
            Outcome::OnObject => ("lookup", None),
            Outcome::AfterLookup => ("then", None),
            Outcome::Indexed => ("indexed", None),
            Outcome::Batched => ("batched", None),
            Outcome::Narrowed(obstacle) => ("partly", Some(obstacle)),
            Outcome::Guard(obstacle) => ("guard", Some(obstacle)),
        };
        if let Some(variable) = verdict.variable.as_ref().filter(|_| verdict.origin == function.origin) {
            lines.push(format!("{kind:8} {}", added_test(variable)));
            continue;
        }
        let condition = quote(verdict.origin, sources);
        let condition = if verdict.is_negated { format!("!({condition})") } else { condition };
        lines.push(format!(
            "{kind:8} {condition}{}",
            if verdict.is_lifted && is_plain { "  (from an opening `if`)" } else { "" }
        ));
        lines.extend(obstacle.map(|obstacle| format!("           {}", why(obstacle, sources))));
    }
    lines
}

/// A test that the compiler adds, by the hidden variable that it reads.
fn added_test(variable: &Expr) -> &'static str {
    match (&variable.kind, variable.ty) {
        (Op::Key(_), Type::INT) => "it is waiting for this event",
        (Op::Key(_), _) => "its state is current",
        (_, Type::INT) => "it is not waiting",
        _ => "there has been no `go` during this event",
    }
}

fn quote(origin: Origin, sources: &Sources) -> String {
    match sources.blamed(origin) {
        Some(node) => node.to_string().replace('`', ""),
        None => sources.text(origin).split_whitespace().collect::<Vec<_>>().join(" "),
    }
}

fn why(obstacle: Obstacle, sources: &Sources) -> String {
    let does = |hazard: Hazard| match hazard {
        Hazard::Faults => "can fault",
        Hazard::Spends => "can spend budget",
        Hazard::CallsHost => "can call the host",
    };
    let quote = |origin: Origin| quote(origin, sources);
    match obstacle {
        Obstacle::Noticeable(origin, hazard) => {
            format!("`{}` {}, so it runs for each instance in turn", quote(origin), does(hazard))
        }
        Obstacle::Behind(origin, hazard) => {
            format!("it comes after `{}`, which {}; to batch it, put it first", quote(origin), does(hazard))
        }
        Obstacle::Changes(origin) => {
            format!("`{}` can change while the event is delivered; only params and `self` are keys", quote(origin))
        }
        Obstacle::CallsQuery(origin) => format!("`{}` calls a query, which may read what changes", quote(origin)),
        Obstacle::Mixed(origin) => format!(
            "`{}` does not have the event on one side of a comparison and the instance on the other",
            quote(origin)
        ),
        Obstacle::NotScalar(origin) => format!(
            "`{}` is a string, struct, array or list, and a key is a single value such as a `name`",
            quote(origin)
        ),
        Obstacle::TooManyKeys => format!("the script already has {MAX_KEYS} columns of keys"),
    }
}
