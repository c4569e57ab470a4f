use crate::client::Client;
use crate::common::cuewire_in;
use crate::common::graph::graph;
use serde_json::json;

const LEVEL: &str = "
event Hit(damage: int)
native fn play(anim: name)
const LOW = 5
script Flash {
  on Hit { // flash
    print(\"flash\")
  }
}
script Pot {
  var health = 10
  embed flash = Flash()
  on Hit(damage) { // handler
    // gap
    health -= damage // hurt
    if health < LOW { play(\"crack\") } // crack
  }
}
script Main {
  on Start {
    spawn Pot on @\"hall/left\"
    spawn Pot on @\"hall/right\"
    for i in 1..=3 {
      emit Hit(i) // emit
    }
  }
} // end";

#[test]
fn a_breakpoint_goes_to_the_next_statement_or_says_why_not() {
    let mut client = Client::launch(LEVEL);
    let wrong = [json!({"condition": "1 +"}), json!({"hitCondition": "often"})];
    let set = client.break_at(&[
        ("gap", json!({})),
        ("end", json!({})),
        ("hurt", wrong[0].clone()),
        ("hurt", wrong[1].clone()),
    ]);
    assert_eq!((&set[0]["verified"], &set[0]["line"]), (&json!(true), &json!(client.line("hurt"))));
    for (position, why) in
        [(1, "nothing runs from here on"), (2, "in the condition, expected"), (3, "a hit count is a number")]
    {
        assert!(
            set[position]["verified"] == false && set[position]["message"].as_str().unwrap().starts_with(why),
            "{set}"
        );
    }
    client.ask("configurationDone", json!({}));
    let stop = client.event("stopped");
    assert_eq!((&stop["reason"], &stop["hitBreakpointIds"]), (&json!("breakpoint"), &json!([set[0]["id"]])));
}

#[test]
fn a_condition_picks_one_object_and_a_count_one_time() {
    let mut client = Client::launch(LEVEL);
    let terms = json!({"condition": "self == @right && health - damage >= LOW - 1", "hitCondition": ">= 2"});
    client.break_at(&[("hurt", terms), ("crack", json!({"condition": "self == @\"not/there\""}))]);
    for (command, damage) in [("configurationDone", "2"), ("continue", "3")] {
        assert_eq!(
            [client.go(command), client.evaluate("self"), client.evaluate("damage")],
            ["hurt", "@\"hall/right\"", damage]
        );
    }
    assert_eq!(client.finish("continue"), 0);
}

#[test]
fn a_condition_that_cannot_be_worked_out_stops_and_says_so() {
    let mut client = Client::launch(LEVEL);
    client.break_at(&[("hurt", json!({"condition": "helth > 3"}))]);
    assert_eq!(client.go("configurationDone"), "hurt");
    assert!(client.said.contains("in the breakpoint's condition, `helth` means nothing here"), "{}", client.said);
}

#[test]
fn a_log_point_writes_and_goes_on() {
    let mut client = Client::launch(LEVEL);
    client.break_at(&[("emit", json!({"logMessage": "\"hit\" \\ {i * 2} {{é}}"}))]);
    assert_eq!(client.finish("configurationDone"), 0);
    assert!(
        ["2", "4", "6"].iter().all(|number| client.said.contains(&format!("\"hit\" \\ {number} {{é}}\n"))),
        "{}",
        client.said
    );
}

#[test]
fn by_name_it_stops_at_a_native_an_embed_a_handler_and_a_kind_of_statement() {
    for (name, place, times) in [
        ("play", "Pot: on Hit (@\"hall/left\") @ crack", 2),
        ("embed flash", "Pot.flash: on Hit (@\"hall/left\") @ flash", 6),
        ("embed Pot.flash", "Pot.flash: on Hit (@\"hall/left\") @ flash", 6),
        ("Pot: on Hit", "Pot: on Hit (@\"hall/left\") @ handler", 6),
        ("Flash: on Hit", "Pot.flash: on Hit (@\"hall/left\") @ flash", 6),
        ("print", "Pot.flash: on Hit (@\"hall/left\") @ print(\"flash\")", 6),
        ("type emit", "Main: on Start (@main) @ emit", 3),
    ] {
        let mut client = Client::launch(LEVEL);
        assert_eq!(client.break_on("plya")["verified"], false);
        assert_eq!(client.break_on(name)["verified"], true, "{name}");
        client.go("configurationDone");
        assert_eq!(client.stack(), [place]);
        (1..times).for_each(|_| _ = client.go("continue"));
        assert_eq!(client.finish("continue"), 0);
    }
}

#[test]
fn it_stops_at_a_fault_with_the_values_that_caused_it() {
    let script = "
event Split(parts: int)
query share(total: int, parts: int) -> int {
  let half = total / 2
  return half / parts // divide
}
script Main {
  on Start { print(\"é😀\"); print(share(8, 0)); emit Split(0) } // call
  on Split(parts) where 1 / parts > 0 { print(1) } // filter
}";
    let mut client = Client::launch(script);
    client.ask("setExceptionBreakpoints", json!({"filters": ["faults"]}));
    assert_eq!(client.go("configurationDone"), "divide");
    assert_eq!(client.ask("exceptionInfo", json!({"threadId": 1}))["exceptionId"], "div_zero");
    assert_eq!(client.variables(1, &["Locals"]), ["total = 8", "parts = 0", "half = 4"]);
    assert_eq!(client.frames()[1]["column"], "  on Start { print(\"é😀\"); ".encode_utf16().count() + 1);
    assert_eq!([client.go("continue"), client.evaluate("self")], ["filter", "@main"]);
    assert_eq!(client.finish("continue"), 3);
}

#[test]
fn a_graph_stops_at_a_node_by_its_line_its_id_or_its_type_and_shows_its_pins() {
    let script = "event Hit(damage: int)
script Main {
  on Start { emit Hit(4) }
  on Hit(damage) { let double = damage * 2; print(double); print(double + 1) }
}";
    let mut client = Client::adapter(script, "none".as_ref());
    assert_eq!(cuewire_in(client.folder.path(), &["graph", "main.cw", "-o", "main.cwg"]).status, 0);
    let path = client.folder.path().join("main.cwg");
    client.script = std::fs::read_to_string(&path).unwrap();
    let id_of = |line: &str| line.split('"').nth(1).unwrap().to_owned();
    let (line, text) = client.script.lines().enumerate().find(|(_, line)| line.contains("\"let\"")).unwrap();
    let (line, id) = (line + 1, id_of(text));
    client.start(json!({"program": "main.cwg"}));
    let set =
        client.ask("setBreakpoints", json!({"source": {"path": path}, "breakpoints": [{"line": line}, {"line": 1}]}));
    assert_eq!([0, 1].map(|position| set["breakpoints"][position]["verified"].clone()), [true, false]);
    assert_eq!(client.break_on("type emit")["verified"], true);
    assert!(client.go("configurationDone").contains("\"emit\""));
    assert_eq!(client.variables(1, &["Input pins"]), ["damage = 4"]);
    assert_eq!(client.break_on(&format!("node {id}"))["verified"], true);
    client.ask("continue", json!({"threadId": 1}));
    assert_eq!(client.event("stopped")["hitBreakpointIds"].as_array().unwrap().len(), 2);
    assert!(client.go("next").contains("print"));
    let pins = client.variables(1, &["Output pins"]);
    assert_eq!(pins, ["damage = 4", "double = 8"]);
    assert_eq!(client.evaluate("double + damage"), "12");
    assert_eq!(client.variables(1, &["Input pins"]), ["x = 8"]);
    assert!(client.go("next").contains("print"));
    assert_eq!(client.variables(1, &["Input pins"]), ["x = 9"]);
    assert_eq!((client.finish("next"), &*client.said), (0, "8\n9\n"));
}

#[test]
fn at_a_native_its_arguments_can_be_seen_and_tested() {
    let script = "
native fn say(who: object, text: string, at: vec3, loud: bool, ref times: int)
script Main {
  on Start {
    var times = 7
    for i in 0..3 { say(self, \"hi\", vec3(float(i), 0.0, 1.0), i > 0, ref times) } // say
  }
}";
    let mut client = Client::launch(script);
    client.ask("setFunctionBreakpoints", json!({"breakpoints": [{"name": "say", "condition": "at.x == 2"}]}));
    assert_eq!(client.go("configurationDone"), "say");
    let arguments = ["who = @main", "text = \"hi\"", "at = (2.0, 0.0, 1.0)", "loud = true", "times = 7"];
    assert_eq!(client.variables(1, &["Arguments"]), arguments);
    assert_eq!(client.finish("continue"), 0);
}

#[test]
fn an_initial_value_has_a_breakpoint_of_its_own() {
    let mut client = Client::at("script Main {\n  var luck = frame() // luck\n  on Start { print(luck) }\n}", "luck");
    assert_eq!(client.stack(), ["Main: initial values @ luck"]);
}

#[test]
fn each_node_of_a_scene_stops_once_and_shows_none_of_its_machinery() {
    let scene = graph(
        "s: scene S; a: call print {\"values\": {\"x\": 1}}; w: wait_all; z: call print {\"values\": {\"x\": 2}}
         b: wait_frames {\"values\": {\"frames\": 1}}; c: wait_frames {\"values\": {\"frames\": 2}}
         s -> a; a -> b; a -> c; b -> w; c -> w; w -> z",
    );
    let mut client = Client::adapter("script Main { on Start { wait S() } }", "none".as_ref());
    std::fs::write(client.folder.path().join("scene.cwg"), scene.to_string()).unwrap();
    client.start(json!({"program": "."}));
    let nodes = ["s", "a", "b", "c", "w", "z"];
    client.ask("setFunctionBreakpoints", json!({"breakpoints": nodes.map(|id| json!({"name": format!("node {id}")}))}));
    for (position, node) in nodes.iter().enumerate() {
        client.go(if position == 0 { "configurationDone" } else { "continue" });
        let top = client.frames().remove(0);
        assert!(top["name"].as_str().unwrap().contains(&format!("`{node}`")), "{node}: {top}");
        assert_eq!(client.variables(1, &["Output pins"]), [""; 0]);
    }
    assert_eq!(client.finish("continue"), 0);
}

#[test]
fn a_node_of_a_scene_shows_what_its_pins_will_get() {
    let scene = graph(
        r#"s: scene S {"params": [{"name": "hero", "as": "object"}, {"name": "count", "as": "int"}]}
           say: call print {"values": {"x": {"input": "hero"}}}; more: add {"values": {"a": {"input": "count"}, "b": 1}}
           rest: wait_frames; many: greater {"values": {"a": {"input": "count"}, "b": 5}}; if: branch
           pick: random {"cases": ["one", "other"], "values": {"one": 0, "other": {"input": "count"}}}
           hear: wait_for Rang {"values": {"bell ==": {"input": "count"}}}; again: loop {"values": {"times": {"input": "count"}}}
           s -> say; say -> rest; rest -> if; if.else -> pick; pick.other -> again; again.done -> hear
           more.result => rest.frames; many.result => if.condition"#,
    );
    let script = "event Rang(bell: int)\nscript Main { on Start { wait S(@hero, 2) } }";
    let mut client = Client::adapter(script, "none".as_ref());
    std::fs::write(client.folder.path().join("scene.cwg"), scene.to_string()).unwrap();
    client.start(json!({"program": "."}));
    let expected: [(&str, &[&str]); 6] = [
        ("say", &["x = @hero"]),
        ("rest", &["frames = 3"]),
        ("if", &["condition = false"]),
        ("pick", &["one = 0", "other = 2"]),
        ("again", &["times = 2"]),
        ("hear", &["bell == = 2"]),
    ];
    let breakpoints = expected.map(|(id, _)| json!({"name": format!("node {id}")}));
    client.ask("setFunctionBreakpoints", json!({"breakpoints": breakpoints}));
    for (position, (node, pins)) in expected.into_iter().enumerate() {
        client.go(if position == 0 { "configurationDone" } else { "continue" });
        assert_eq!(client.variables(1, &["Input pins"]), pins, "{node}");
    }
}
