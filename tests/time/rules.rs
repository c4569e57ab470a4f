//! Waits are compiled away before the interpreter sees them, so comparing back ends says nothing of their rules.
//! Here random scripts are held to the rules themselves, and to a model.

use crate::common::dice::Dice;
use crate::common::world::{Log, compile, config};
use crate::model::{Model, finishes_at_once};
use crate::plot::{EVENTS, Plot, STATES};
use cuewire::runtime::{Action, Object, Stage, World};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

const FINISH: &str = "finish";

/// What the script and the host did, and what the model did.
fn play(seed: u64, plot: &Plot, dice: &mut Dice) -> [Vec<String>; 2] {
    let poster = "script Poster { param ping: bool; param n: int; on Start { if ping { emit Ping(n) } else { emit Pong(n) }; despawn } }";
    let (compiled, log) = (compile(&(plot.text() + poster)), Log::default());
    let mut world =
        World::new(&config(|config| (config.budget, config.max_instances) = (1000, 8)), log.clone()).unwrap();
    let started = Arc::new(Mutex::new(Vec::<(Action<i32>, i32)>::new()));
    let (for_start, for_cancel) = (started.clone(), started.clone());
    let finish = |stage: &Stage, (action, serial): (Action<i32>, i32)| {
        stage.host::<Log>().unwrap().push(format!("{FINISH} {serial}"));
        stage.finish(action, serial);
    };
    let start = move |stage: &Stage, action: Action<i32>, serial: i32| {
        stage.host::<Log>().unwrap().push(format!("start {serial}"));
        for_start.lock().unwrap().push((action, serial));
        finishes_at_once(serial as u32).then(|| finish(stage, (action, serial)));
    };
    let cancel = move |stage: &Stage, action: Action<i32>| {
        let serial = for_cancel.lock().unwrap().iter().find(|(known, _)| *known == action).unwrap().1;
        stage.host::<Log>().unwrap().push(format!("cancel {serial}"));
    };
    world.bind_action("act", start, cancel).unwrap();
    world.load(&if seed.is_multiple_of(16) { compiled.jit().unwrap() } else { compiled.interpreted() }).unwrap();

    let (main, mut model) = (world.spawn("Main", Object::NONE, &[]).unwrap(), Model::spawn(plot));
    world.run_queue();
    for n in 0..80 {
        match dice.roll(10) {
            0..4 => {
                world.frame(0.1).unwrap();
                model.frame();
            }
            4..7 => {
                let event = dice.roll(EVENTS.len());
                world.spawn("Poster", Object::NONE, &[("ping", &(event == 0)), ("n", &n)]).unwrap();
                world.run_queue();
                model.deliver(event, n as u32);
            }
            // Many of these have been finished or cancelled already.
            _ => {
                let chosen = started.lock().unwrap().iter().rev().nth(dice.roll(5)).copied();
                chosen.inspect(|&chosen| finish(&world, chosen)).inspect(|(_, serial)| model.finish(*serial as u32));
            }
        }
    }
    world.despawn(main).unwrap();
    world.run_queue();
    model.despawn();
    started.lock().unwrap().iter().for_each(|&(action, serial)| world.finish(action, serial));
    world.frame(0.1).unwrap();
    let without_line = |line: &String| line.split(" at line").next().unwrap().to_owned();
    [log.take().iter().map(without_line).collect(), model.log]
}

/// By serial number, which of these verbs the log has for it, in order.
fn histories<'a>(log: &'a [String], verbs: &[&str]) -> BTreeMap<&'a str, Vec<&'a str>> {
    let mut all = BTreeMap::<_, Vec<_>>::new();
    for line in log {
        let mut words = line.split(' ').skip_while(|word| !verbs.contains(word));
        words.next().zip(words.next()).into_iter().for_each(|(verb, serial)| all.entry(serial).or_default().push(verb));
    }
    all
}

fn broken_rule(log: &[String]) -> Option<String> {
    for (serial, history) in histories(log, &["defers", "cleans"]) {
        if history != ["defers", "cleans"] {
            return Some(format!("the `defer` {serial} did not run exactly once: {history:?}"));
        }
    }
    for (serial, history) in histories(log, &["start", FINISH, "cancel", "gets"]) {
        let rest: Vec<&str> = history.iter().skip(2).copied().filter(|verb| *verb != FINISH).collect();
        if !matches!((&history[..], &rest[..]), (["start", FINISH, ..], [] | ["gets"]) | (["start", "cancel", ..], []))
        {
            return Some(format!("the action {serial} was not finished or cancelled exactly once: {history:?}"));
        }
    }
    let mut current = None;
    for (state, words) in log.iter().filter_map(|line| line.split_once(' ')).filter(|(owner, _)| STATES.contains(owner))
    {
        if current != (words != "enters").then_some(state) {
            return Some(format!("`{state} {words}` came while the state was {current:?}"));
        }
        current = (words != "exits").then_some(state);
    }
    current.map(|state| format!("{state} never exited"))
}

#[test]
fn random_scripts_keep_the_rules_and_do_as_the_model_does() {
    let count = std::env::var("PLOTS").map_or(300, |count| count.parse().unwrap());
    let logs = (0..count).into_par_iter().map(|seed| {
        let mut dice = Dice(seed);
        let plot = Plot::new(&mut dice);
        let [mut log, expected] = play(seed, &plot, &mut dice);
        assert_eq!(broken_rule(&log), None, "seed {seed}:\n{}", plot.text());
        log.retain(|line| !line.starts_with(FINISH));
        if let Some(line) = (0..log.len().max(expected.len())).find(|&line| log.get(line) != expected.get(line)) {
            let around = |log: &[String]| log.iter().skip(line.saturating_sub(8)).take(14).cloned().collect::<Vec<_>>();
            panic!("seed {seed}:\n{}\nit did {:?}\nand not {:?}", plot.text(), around(&log), around(&expected));
        }
        log.join("\n")
    });
    let all: Vec<String> = logs.collect();
    for words in ["cleans", "cancel", "gets", "wakes", "C exits", "budget", "overflow"] {
        assert!(all.iter().filter(|log| log.contains(words)).count() > all.len() / 20, "few scripts came to `{words}`");
    }
}

#[test]
fn each_rule_can_be_seen_to_break() {
    let breaks = |log: &str| broken_rule(&log.split(", ").map(String::from).collect::<Vec<_>>()).is_some();
    assert!(!breaks("A enters, A defers 1, start 2, cancel 2, finish 2, A cleans 1 0, A exits"));
    assert!(breaks("- defers 1") && breaks("- defers 1, - cleans 1 0, - cleans 1 0"));
    assert!(
        breaks("start 1") && breaks("start 1, finish 1, cancel 1") && breaks("start 1, cancel 1, finish 1, - gets 1")
    );
    assert!(breaks("A enters, A exits, A marks 1") && breaks("A enters, B enters, B exits"));
}
