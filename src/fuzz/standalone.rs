//! Turning a scenario into a script that does the same with no host but `cuewire run`.

use super::campaign::Finding;
use super::datum::fitted;
use super::edits::{CONTINUATION, edited, printing_operands};
use super::judge::generated_sources;
use super::record::Record;
use super::steps::{Scenario, Step};
use super::trial::{Form, Problem, Subject, Symptom, Trial};
use crate::compile::compile;
use crate::syntax::written_reference;
use cuewire_runtime::internal::manifest::{Manifest, MemberKind};

/// Trials that might show a generated program's problem in its output. Each has to be tried.
pub(super) fn versions(finding: &Finding<Problem>) -> Vec<Trial> {
    let (Subject::Generated { text, form }, Some(scenario)) = (&finding.trial.subject, &finding.trial.scenario) else {
        return Vec::new();
    };
    let compiled = generated_sources(text, Form::Text).ok().and_then(|sources| compile(&sources).finish().ok());
    let Some(compiled) = compiled else { return Vec::new() };
    let main: String =
        statements(scenario, &compiled.0.manifest).iter().map(|statement| format!("    {statement}\n")).collect();
    let whole = format!(
        "{}script Main {{\n  on Start {{\n{main}  }}\n}}\n",
        with_replies(text, scenario, &compiled.0.manifest)
    );
    let each_handler_prints =
        after_lines(&whole, |line| line.trim_start().starts_with("on "), "    print(\"heard\")\n");
    let mut texts = vec![(whole.clone(), scenario.budget), (each_handler_prints, scenario.budget)];
    if let Symptom::Differs { expected: Some(record), .. } = &finding.found.symptom {
        match record {
            Record::Variable { script, name, .. } => {
                let head = format!("script {} {{\n", if script.is_empty() { "Main" } else { script });
                texts.push((
                    after_lines(&whole, |line| line == head, &format!("  on Tick {{ print({name}) }}\n")),
                    scenario.budget,
                ));
            }
            // One back end runs out of budget where the other does not.
            Record::Totals { spent, .. } => {
                texts.extend((1..=spent + 1).take(300).map(|budget| (whole.clone(), budget)))
            }
            _ => {}
        }
    }
    let printing = printing_operands(&whole).into_iter().take(200);
    texts.extend(printing.map(|edit| (edited(&whole, edit), scenario.budget)));
    let trial = |(text, budget): (String, u64)| Trial {
        subject: Subject::Generated { text, form: *form },
        scenario: Some(Scenario { budget, ..scenario.headless("Main", scenario.frames() + 2) }),
        is_as_case: true,
        ..finding.trial.clone()
    };
    texts.into_iter().flat_map(|(text, budget)| [(text.clone(), budget), (spread(&text), budget)]).map(trial).collect()
}

/// The nearest that a script can come to each step.
pub(super) fn statements(scenario: &Scenario, manifest: &Manifest) -> Vec<String> {
    let types = &manifest.types;
    // A script can despawn another only by its object.
    let object =
        |number: u32, on: &str| match on.is_empty() && scenario.steps.contains(&Step::Despawn { instance: number }) {
            true => format!("instance{number}"),
            false => on.to_owned(),
        };
    let statement = |step: &Step| match step.clone() {
        Step::Spawn { number, script, on, params, .. } => {
            let on = object(number, &on);
            let members = &manifest.scripts.iter().find(|known| known.name == script)?.members;
            let params = fitted(&params, types, members.iter().map(|member| (&member.name, member.ty)));
            // The host's spawn is refused without a required param.
            let mut required = members.iter().filter(|member| member.kind == MemberKind::RequiredParam);
            required.all(|member| params.iter().any(|(name, _)| *name == member.name)).then_some(())?;
            let text = Step::Spawn { number: 0, script, on, params, is_urgent: true }.to_string();
            text.rsplit_once("  //").map(|(statement, _)| statement.into())
        }
        Step::Post { event, to, fields } => {
            let declared = manifest.types.fields(manifest.events.iter().find(|known| known.name == event)?.payload);
            Some(
                Step::Post {
                    event,
                    to,
                    fields: fitted(&fields, types, declared.iter().map(|field| (&field.name, field.ty))),
                }
                .to_string(),
            )
        }
        Step::Despawn { instance } => scenario.steps.iter().find_map(|step| match step {
            Step::Spawn { number, script, on, .. } if *number == instance => {
                Some(format!("despawn {script} on {}", written_reference(&object(instance, on))))
            }
            _ => None,
        }),
        Step::Destroy { path } => Some(format!("despawn {}", written_reference(&path))),
        Step::Frame | Step::RunQueue => Some("wait frames(1)".into()),
        Step::Set { .. } | Step::Add { .. } | Step::Finish { .. } | Step::StartScene { .. } => None,
    };
    scenario.steps.iter().filter_map(statement).collect()
}

/// Gives each native that has a reply a body that does the same. An action is left to the headless host.
fn with_replies(text: &str, scenario: &Scenario, manifest: &Manifest) -> String {
    let body = |line: &str| {
        let is_bare_native = line.trim_start().starts_with("native ") && !line.ends_with('{');
        let native =
            manifest.natives.iter().find(|native| is_bare_native && line.contains(&format!(" {}(", native.name)))?;
        native.action_result.is_none().then_some(())?;
        let (reply, types) = (scenario.replies.get(&native.name)?.first()?, &manifest.types);
        let refs = fitted(&reply.refs, types, native.params.iter().map(|param| (&param.name, param.ty)));
        let writes = refs.iter().map(|(param, value)| format!("{param} = {}", value.source()));
        let result =
            reply.result.iter().map(|result| format!("return {}", result.fitted(types, native.result).source()));
        Some(format!(" {{ {} }}", writes.chain(result).collect::<Vec<_>>().join("; ")))
    };
    text.lines().map(|line| format!("{line}{}\n", body(line).unwrap_or_default())).collect()
}

/// With a line for each operand, since a case tells faults apart only by their lines.
fn spread(text: &str) -> String {
    let (mut spread, mut rest) = (String::new(), text);
    while let Some(letter) = rest.chars().next() {
        // A string stays on one line, and may have others inside it.
        let line = rest.lines().next().unwrap_or_default();
        let len = if letter == '"' { line.rfind('"').unwrap_or(0) + 1 } else { letter.len_utf8() };
        spread += &rest[..len];
        rest = &rest[len..];
        let is_after_operator = letter == ' ' && spread.trim_end().ends_with(|last| "=+-*/%&|^,?".contains(last));
        if (is_after_operator || "([".contains(letter)) && !rest.starts_with([')', ']', '{', ' ']) {
            spread.extend(["\n", CONTINUATION]);
        }
    }
    spread
}

fn after_lines(text: &str, is_chosen: impl Fn(&str) -> bool, added: &str) -> String {
    text.split_inclusive('\n').flat_map(|line| [line, if is_chosen(line) { added } else { "" }]).collect()
}
