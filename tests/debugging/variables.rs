use crate::client::Client;
use serde_json::json;

const SHOP: &str = "
enum Mood { Calm, Angry }
struct Item { label: string<8>, price: float = 1.5 }
event Sold(item: Item, count: int)
var takings = 0
const TAX: float = 2
fn pay(ref purse: int, item: Item) {
  purse -= 1 // pay
  print(item)
}
script Stall {
  param rank = 1
  on Sold(item, count) where rank == 2 { print(\"{self} sold {count} {item}\") }
  state Open { on Enter { wait for Sold(count) where count > 99 } }
}
script Main {
  var mood = Mood.Calm
  var stock: list<Item, 4> = [Item(\"cup\", 2.0), Item(\"jug\")]
  on Start {
    spawn Stall on @\"market/stall\"
    wait frames(2)
    var purse = 10
    let spot = vec3(1.0, 2.0, 3.0)
    pay(ref purse, stock[0]) // call
    print(\"{purse} {mood} {stock} {takings} {spot}\")
    wait frames(1) // wait
    print(0)
  }
}";

#[test]
fn scopes_show_locals_variables_globals_and_each_instance_with_its_state_and_waits() {
    let mut client = Client::at(SHOP, "pay");
    assert_eq!(client.variables(1, &["Locals"]), ["purse = 10", "item = Item(label: cup, price: 2.0)"]);
    assert_eq!(client.variables(2, &["Locals", "spot"]), ["x = 1.0", "y = 2.0", "z = 3.0"]);
    assert_eq!(client.variables(2, &["Variables", "stock", "[1]"]), ["label = \"jug\"", "price = 1.5"]);
    assert_eq!(client.variables(1, &["Globals"]), ["takings = 0"]);
    assert_eq!(
        client.variables(1, &["Instances"]),
        ["[0] = Main on @main", "[1] = Stall on @\"market/stall\", in Open"]
    );
    assert_eq!(
        client.variables(1, &["Instances", "[1]"]),
        ["self = @\"market/stall\"", "rank = 1", "state = Open", "(waits) = 1"]
    );
    assert_eq!(client.variables(1, &["Instances", "[1]", "(waits)"]), ["main.cw:14:27 = the event `Sold`"]);
    let stock = client.open(2, &["Variables", "stock"]);
    let page =
        client.ask("variables", json!({"variablesReference": stock, "filter": "indexed", "start": 1, "count": 5}));
    assert_eq!(Vec::from_iter(page["variables"].as_array().unwrap().iter().map(|item| &item["name"])), ["[1]"]);
}

#[test]
fn a_local_of_a_waiting_handler_shows_until_its_room_is_needed_and_never_wrongly() {
    let script = "
script Main {
  on Start {
    let a = random_int(11, 12)
    print(a)
    print(0) // idle
    let b = random_int(22, 23)
    for _pass in 0..2 {
      print(b) // loop
      let c = random_int(33, 34)
      wait frames(1)
      print(c)
    }
    print(1) // after
  }
}";
    let mut client = Client::at(script, "idle");
    assert_eq!(client.variables(1, &["Locals"]), ["a = 11"]);
    let gone = "a = (not kept: nothing reads it any more)";
    client.break_at(&[("loop", json!({})), ("after", json!({}))]);
    for pass in ["_pass = 0", "_pass = 1"] {
        client.go("continue");
        assert_eq!(client.variables(1, &["Locals"]), [gone, "b = 22", pass]);
    }
    client.go("continue");
    assert_eq!(client.variables(1, &["Locals"]), [gone, "b = 22"]);
}

#[test]
fn watches_are_expressions_of_the_language() {
    let mut client = Client::at(SHOP, "call");
    for (expression, value) in [
        ("purse * 3 - 1", "29"),
        ("purse / 4 + 7 / 2", "5"),
        ("1 / TAX", "0.5"),
        ("stock[0].price * purse", "20.0"),
        ("stock.len() == 2 && stock[1].label == \"jug\"", "true"),
        ("mood == Mood.Angry || mood != Calm", "false"),
        ("Mood.Angry", "Angry"),
        ("length(spot * 2 - vec3(2, 4, 3))", "3.0"),
        ("max(purse, 2.5)", "10.0"),
        ("\"{purse} at {self}\"", "\"10 at main\""),
        ("exists(@\"market/stall\") && !exists(@nowhere)", "true"),
        ("Stall(@stall).rank", "1"),
        ("purse / 0", "! it divides by zero"),
        ("stock[2]", "! the index is 2, but there are 2 items"),
        ("spot.w", "! `vec3` has no field `w`"),
        ("purs", "! `purs` means nothing here"),
        ("@nowhere", "! the world has no object `@nowhere`"),
        ("mood + 1", "! expected a number, but this is `Mood`"),
        ("spot < 1", "! that cannot be done with `vec3` and `float`"),
        ("spot + 1", "! that cannot be done with `vec3` and `float`"),
        ("random()", "! a debugger calls no function, so `random(…)` has no value here"),
    ] {
        assert_eq!(client.evaluate(expression), value, "{expression}");
    }
    let watch = client.refusal("evaluate", json!({"expression": "purse = 1", "frameId": 1, "context": "watch"}));
    assert_eq!((&*watch, &*client.evaluate("purse")), ("there is more after its end", "10"));
    assert!(client.evaluate(&"(".repeat(100_000)).starts_with('!'));
}

#[test]
fn what_is_set_is_what_the_script_goes_on_with() {
    let mut client = Client::at(SHOP, "pay");
    let (locals, item) = (client.open(1, &["Locals"]), client.open(2, &["Variables", "stock", "[1]"]));
    assert_eq!(
        client.ask("setVariable", json!({"variablesReference": locals, "name": "purse", "value": "purse + 90"}))["value"],
        "100"
    );
    client.ask("setVariable", json!({"variablesReference": item, "name": "label", "value": "\"vase\""}));
    assert_eq!(client.ask("variables", json!({"variablesReference": item}))["variables"][0]["value"], "\"vase\"");
    client.ask("setExpression", json!({"expression": "mood", "value": "Angry", "frameId": 2}));
    assert_eq!(client.evaluate("takings += 7"), "7");
    for (command, why) in [
        ("item.price = 1", "only a `var`, a `ref` or a script's param can be changed"),
        ("purse = 1.5", "expected `int`, but this is a decimal"),
        ("purse = 3000000000", "3000000000 does not fit in an `int`"),
        ("mood = Sad", "`Sad` is no variant of `Mood`"),
        ("stock[0].label = \"far too long\"", "this string holds 8 bytes"),
        ("stock = [Item(), Item(), Item(), Item(), Item()]", "`list<Item, 4>` cannot have 5 items"),
    ] {
        assert_eq!(client.evaluate(command), format!("! {why}"));
    }
    client.finish("continue");
    let stock = "[Item(label: cup, price: 2.0), Item(label: vase, price: 1.5)]";
    assert!(client.said.contains(&format!("99 Angry {stock} 7 (1.0, 2.0, 3.0)\n")), "{}", client.said);
}

#[test]
fn an_event_can_be_forced_and_a_filter_sees_a_param_that_was_set() {
    let mut client = Client::at(SHOP, "call");
    assert_eq!(client.evaluate("Stall(@stall).rank = 2"), "2");
    assert_eq!(
        client.evaluate("emit Sold(Item(label: \"pan\"), count: purse) to @\"market/stall\""),
        "`Sold` is posted"
    );
    assert_eq!(client.evaluate("emit Sold(amount: 1)"), "! in `Sold`, its fields are `item`, `count`");
    assert_eq!(client.evaluate("emit Start"), "! `Start` is no event that a host can post");
    client.finish("continue");
    assert!(client.said.contains("market/stall sold 10 Item(label: pan, price: 1.5)\n"), "{}", client.said);
}

#[test]
fn an_embed_shows_the_params_that_it_is_given() {
    let script = "
event Tagged(tag: name)
script Counter {
  param limit: int
  param target: object
  param label = \"none\"
  on Tagged(tag) {
    if exists(target) { print(\"{label} {tag}\") } // heard
  }
  state Idle { }
}
script Main {
  param armour = 9
  embed a = Counter(limit: armour, target: @door, label: \"first\")
  embed b = Counter(limit: 2, target: self)
  on Start { emit Tagged(\"old\") }
}";
    let mut client = Client::at(script, "heard");
    let own = ["self = @main", "state = Idle", "limit = 9", "target = @door", "label = \"first\""];
    assert_eq!(client.variables(1, &["Variables"]), own);
    for (expression, value) in [
        ("in_state(Idle) && Main(self).b.in_state(Idle)", "true"),
        ("Main(self).b.target", "@main"),
        ("label + \"!\"", "\"first!\""),
        ("[limit; 2]", "[9, 9]"),
        ("emit Tagged(\"a\", tag: \"b\")", "! in `Tagged`, `tag` is given twice"),
        ("emit Tagged", "`Tagged` is posted"),
        ("emit Tagged(\"new\")", "`Tagged` is posted"),
    ] {
        assert_eq!(client.evaluate(expression), value, "{expression}");
    }
    client.finish("continue");
    assert!(client.said.ends_with("first \nnone \nfirst new\nnone new\n"), "{}", client.said);
}
